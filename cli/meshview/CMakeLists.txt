# The tests' own Direct3D programs link this too.
add_library(meshview_parts STATIC camera.cpp options.cpp overlay.cpp screenshot.cpp viewer.cpp window.cpp)
set_target_properties(meshview_parts PROPERTIES UNITY_BUILD ${MESHC_UNITY} UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(meshview_parts PUBLIC meshc::characters ole32 windowscodecs)
target_compile_definitions(meshview_parts PUBLIC UNICODE NOMINMAX WIN32_LEAN_AND_MEAN)
target_link_options(meshview_parts INTERFACE $<$<BOOL:${MINGW}>:-municode>)

add_executable(meshview main.cpp)
target_link_libraries(meshview PRIVATE meshview_parts)
