# These files of the compiler's need none of its libraries.
set(system calls_windows.cpp console_windows.cpp disk_windows.cpp os_windows.cpp)
list(TRANSFORM system PREPEND ${PROJECT_SOURCE_DIR}/formats/support/system/)

# The tests' own Direct3D programs link this too.
add_library(meshview_parts STATIC
  camera.cpp live_build.cpp options.cpp overlay.cpp screenshot.cpp viewer.cpp window.cpp ${system})
set_target_properties(meshview_parts PROPERTIES UNITY_BUILD ${MESHC_UNITY} UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(meshview_parts PUBLIC meshc::characters ole32 windowscodecs)
target_compile_definitions(meshview_parts PUBLIC UNICODE NOMINMAX WIN32_LEAN_AND_MEAN)
target_link_options(meshview_parts INTERFACE $<$<BOOL:${MINGW}>:-municode>)
if(TARGET meshc::unpack)
  target_link_libraries(meshview_parts PRIVATE meshc::unpack)
  target_compile_definitions(meshview_parts PRIVATE MESHVIEW_UNPACKS)
endif()

add_executable(meshview main.cpp)
target_link_libraries(meshview PRIVATE meshview_parts)
meshc_configure_windows_program(meshview)
