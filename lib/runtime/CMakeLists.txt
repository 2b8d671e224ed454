add_library(meshc_runtime STATIC
  appearance.cpp bindings.cpp caps.cpp device_pack.cpp device_states.cpp fixed_function.cpp fog.cpp geometry.cpp
  instance.cpp instancing.cpp look.cpp material.cpp matrix.cpp part_renderer.cpp renderer.cpp shader_constants.cpp
  shader_inputs.cpp shader_layout.cpp shader_pipeline.cpp status.cpp texture_upload.cpp vertex_buffer.cpp)
# Nothing above refers to these, so a game links only those that it calls.
target_sources(meshc_runtime PRIVATE draw_list.cpp frustum.cpp)
add_library(meshc::runtime ALIAS meshc_runtime)
target_link_libraries(meshc_runtime PUBLIC meshc::pack d3d9)
meshc_keep_portable(meshc_runtime)

add_library(meshc_characters STATIC character.cpp cpu_skinning.cpp)
add_library(meshc::characters ALIAS meshc_characters)
target_link_libraries(meshc_characters PUBLIC meshc_runtime)
meshc_keep_portable(meshc_characters)
