# This folder and lib/runtime are installed as sources, so they use nothing of the project's other CMake files.

# Code that goes into other people's games keeps to C++17 without exceptions.
function(meshc_keep_portable target)
  set_target_properties(${target} PROPERTIES CXX_STANDARD 17)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_compile_options(${target} PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-fno-exceptions>)
endfunction()

add_library(meshc_pack STATIC
  animation.cpp checksum.cpp d3d9_rules.cpp deform.cpp device_limits.cpp element_codec.cpp pose.cpp reader.cpp
  validate.cpp)
# Each extra is an object file of its own, so a program that does not call it does not link it.
set(extras queries.cpp ray_cast.cpp ray_tree.cpp triangles.cpp)
target_sources(meshc_pack PRIVATE ${extras})
set_source_files_properties(${extras} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_library(meshc::pack ALIAS meshc_pack)
get_filename_component(root ../.. ABSOLUTE)
target_include_directories(meshc_pack PUBLIC ${root} ${root}/lib/include)
meshc_keep_portable(meshc_pack)
