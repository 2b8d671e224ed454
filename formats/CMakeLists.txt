add_subdirectory(pack)
if(NOT MESHC_COMPILER)
  return()
endif()

# These are only headers, so those who link the installed compiler do not need them.
find_package(glm REQUIRED GLOBAL)
find_package(nlohmann_json REQUIRED GLOBAL)
find_path(MESHC_STB_INCLUDE_DIR stb_image.h PATH_SUFFIXES stb REQUIRED)

add_library(meshc_formats STATIC
  assimp/assimp.cpp assimp/clips.cpp assimp/file_system.cpp assimp/gltf.cpp assimp/gltf_accessors.cpp
  assimp/materials.cpp assimp/meshes.cpp assimp/mtl.cpp assimp/nodes.cpp assimp/obj_materials.cpp
  assimp/obj_text.cpp assimp/rig.cpp
  export/glb.cpp export/glb_file.cpp export/glb_materials.cpp export/glb_rig.cpp export/obj.cpp
  image/alpha.cpp image/dds.cpp image/image.cpp image/pack_images.cpp image/resample.cpp image/texel_formats.cpp
  mqo/archive.cpp mqo/document.cpp mqo/lists.cpp mqo/materials.cpp mqo/mqx.cpp mqo/object.cpp mqo/scanner.cpp
  pack/offline/decode.cpp pack/offline/names.cpp pack/offline/writer.cpp
  scene/box_tree.cpp scene/channel.cpp scene/mesh.cpp scene/skin.cpp scene/trs.cpp
  support/array.cpp support/diagnostics.cpp support/files.cpp support/limits.cpp support/parallel.cpp
  support/side_files.cpp support/signature.cpp support/text.cpp)
target_link_libraries(meshc_formats
  PUBLIC $<BUILD_INTERFACE:meshc_pack> $<BUILD_INTERFACE:glm::glm> fmt::fmt
  PRIVATE assimp::assimp PkgConfig::libxxhash PkgConfig::libzip Threads::Threads pugixml::pugixml
          $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_include_directories(meshc_formats SYSTEM PRIVATE ${MESHC_STB_INCLUDE_DIR})

if(WIN32)
  set(system_sources support/os_windows.cpp support/worker_windows.cpp)
else()
  set(system_sources support/os_posix.cpp support/worker_posix.cpp)
  target_link_libraries(meshc_formats PRIVATE Iconv::Iconv)
endif()
target_sources(meshc_formats PRIVATE ${system_sources})
set_source_files_properties(${system_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
