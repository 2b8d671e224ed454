add_library(meshc_runtime STATIC
  appearance.cpp bindings.cpp caps.cpp device_pack.cpp device_states.cpp external_texture.cpp fixed_function.cpp fog.cpp
  geometry.cpp instance.cpp instancing.cpp look.cpp material.cpp matrix.cpp part_renderer.cpp read_file.cpp renderer.cpp
  shader_constants.cpp shader_inputs.cpp shader_layout.cpp shader_pipeline.cpp status.cpp texture_upload.cpp
  vertex_buffer.cpp)
# Each extra is an object file of its own, so a program that does not call it does not link it.
set(extras draw_list.cpp frustum.cpp state_guard.cpp subsets.cpp texture_cache.cpp)
target_sources(meshc_runtime PRIVATE ${extras})
set_source_files_properties(${extras} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(meshc::runtime ALIAS meshc_runtime)
target_link_libraries(meshc_runtime PUBLIC meshc::pack d3d9)
meshc_keep_portable(meshc_runtime)

add_library(meshc_characters STATIC character.cpp cpu_skinning.cpp)
add_library(meshc::characters ALIAS meshc_characters)
target_link_libraries(meshc_characters PUBLIC meshc_runtime)
meshc_keep_portable(meshc_characters)
