# These programs only call the code under test, so they need no optimisation.
add_compile_options($<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)

add_executable(embedding_host embedding_host.cpp)
target_link_libraries(embedding_host PRIVATE meshview_parts)

add_executable(assemble_shader assemble_shader.cpp)
target_link_libraries(assemble_shader PRIVATE d3dx9)

set(support ${PROJECT_SOURCE_DIR}/formats/support/system)
add_executable(os_probe os_probe.cpp ${support}/os_windows.cpp ${support}/worker_windows.cpp)
set_target_properties(os_probe PROPERTIES UNITY_BUILD ${MESHC_UNITY})
target_include_directories(os_probe PRIVATE ${PROJECT_SOURCE_DIR})
