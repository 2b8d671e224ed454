# These programs only call the code under test, so they need no optimisation.
add_compile_options($<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)

add_executable(embedding_host embedding_host.cpp)
target_link_libraries(embedding_host PRIVATE meshview_parts)

add_executable(assemble_shader assemble_shader.cpp)
target_link_libraries(assemble_shader PRIVATE d3dx9)

# The benchmark times this one's own loop.
add_executable(cast_rays cast_rays.cpp)
target_link_libraries(cast_rays PRIVATE meshc::pack watched_device d3dx9)
target_compile_options(cast_rays PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O2>)

add_executable(load_x load_x.cpp)
target_link_libraries(load_x PRIVATE meshc::pack d3d9 d3dx9)

add_library(watched_device STATIC allocation_count.cpp state_snapshot.cpp watched_device.cpp)
target_include_directories(watched_device PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(watched_device PUBLIC d3d9)

add_executable(porting_host porting_host.cpp)
target_link_libraries(porting_host PRIVATE meshc::runtime watched_device d3dx9)

add_executable(time_loading EXCLUDE_FROM_ALL time_loading.cpp)
target_link_libraries(time_loading PRIVATE meshc::runtime d3dx9)

add_executable(scene_host scene_host.cpp)
target_link_libraries(scene_host PRIVATE meshview_parts watched_device)

add_executable(count_calls count_calls.cpp)
target_link_libraries(count_calls PRIVATE meshc::runtime watched_device d3dx9)

if(NOT MSVC)
  # This copy of the search takes the place of the library's.
  add_library(x87_ray_cast OBJECT ${PROJECT_SOURCE_DIR}/formats/pack/ray_cast.cpp)
  target_compile_options(x87_ray_cast PRIVATE -mfpmath=387)
  target_link_libraries(x87_ray_cast PUBLIC meshc::pack)
  add_executable(single_precision_rays single_precision_rays.cpp)
  target_link_libraries(single_precision_rays PRIVATE x87_ray_cast)
endif()
