add_library(meshc_runtime STATIC
  caps.cpp device_pack.cpp device_states.cpp fixed_function.cpp geometry.cpp instancing.cpp material.cpp matrix.cpp
  renderer.cpp shader_inputs.cpp status.cpp texture_upload.cpp vertex_buffer.cpp)
add_library(meshc::runtime ALIAS meshc_runtime)
target_link_libraries(meshc_runtime PUBLIC meshc::pack d3d9)
meshc_keep_portable(meshc_runtime)

add_library(meshc_characters STATIC character.cpp cpu_skinning.cpp)
add_library(meshc::characters ALIAS meshc_characters)
target_link_libraries(meshc_characters PUBLIC meshc_runtime)
meshc_keep_portable(meshc_characters)
