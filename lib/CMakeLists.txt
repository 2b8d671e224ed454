if(MESHC_RUNTIME)
  add_subdirectory(runtime)
endif()
if(NOT MESHC_COMPILER)
  return()
endif()

add_library(meshc_process STATIC
  process/batches.cpp process/blocks.cpp process/clean.cpp process/dedup.cpp process/ear_clipping.cpp process/edges.cpp
  process/lathe.cpp process/mirror.cpp process/normal_groups.cpp process/order.cpp process/patch.cpp process/polygon.cpp
  process/primitives.cpp process/rig_stages.cpp process/simplify.cpp process/simplify_start.cpp process/smooth.cpp
  process/surface_distance.cpp process/tangents.cpp process/triangulate.cpp process/weld.cpp)
target_link_libraries(meshc_process PUBLIC meshc_formats PRIVATE meshoptimizer::meshoptimizer meshc::osd)

add_library(meshc_compile STATIC
  compile/compile.cpp compile/draws.cpp compile/import.cpp compile/materials.cpp compile/mips.cpp compile/modifiers.cpp
  compile/place.cpp compile/rig.cpp compile/select.cpp compile/textures.cpp compile/variants.cpp compile/versions.cpp
  compile/assemble/assemble.cpp compile/assemble/bounds.cpp compile/assemble/buffers.cpp
  compile/assemble/clip_bounds.cpp compile/assemble/encode.cpp compile/assemble/rig_records.cpp
  compile/layout/choose_layout.cpp compile/layout/layout.cpp compile/layout/layout_spec.cpp compile/layout/quantize.cpp
  compile/levels/authored_levels.cpp compile/levels/level_builder.cpp compile/levels/levels.cpp
  compile/levels/model_surface.cpp)
target_link_libraries(meshc_compile PUBLIC meshc_process PRIVATE meshoptimizer::meshoptimizer meshc::osd)
set_source_files_properties(compile/versions.cpp PROPERTIES COMPILE_DEFINITIONS MESHC_VERSION="${PROJECT_VERSION}")

add_library(meshc_inspect STATIC
  inspect/cache_misses.cpp inspect/canonical.cpp inspect/compare_geometry.cpp inspect/diff.cpp inspect/dump.cpp
  inspect/info_cpp.cpp inspect/info_json.cpp inspect/info_text.cpp inspect/outline.cpp inspect/preview.cpp
  inspect/raster.cpp inspect/table.cpp)
target_link_libraries(meshc_inspect PUBLIC meshc_formats PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

add_library(meshc_build STATIC
  build/batch.cpp build/cache.cpp build/config.cpp build/depfile.cpp build/discover.cpp build/job.cpp build/options.cpp
  build/plan.cpp build/report.cpp build/report_page.cpp build/values.cpp build/watch.cpp build/workers.cpp)
target_link_libraries(meshc_build
  PUBLIC meshc_compile meshc_inspect
  PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> tomlplusplus::tomlplusplus)

add_library(meshc_compiler STATIC compiler.cpp)
add_library(meshc::compiler ALIAS meshc_compiler)
target_link_libraries(meshc_compiler PUBLIC $<BUILD_INTERFACE:meshc_pack> PRIVATE meshc_build)
