if(MESHC_RUNTIME AND PROJECT_IS_TOP_LEVEL)
  add_subdirectory(meshview)
endif()
if(NOT MESHC_COMPILER OR NOT MESHC_PROGRAM)
  return()
endif()

find_package(CLI11 REQUIRED)
add_executable(meshc
  meshc/build.cpp meshc/command.cpp meshc/completion.cpp meshc/diff.cpp meshc/dump.cpp meshc/export.cpp
  meshc/formats.cpp meshc/info.cpp meshc/main.cpp meshc/manpage.cpp meshc/preview.cpp meshc/progress.cpp
  meshc/verify.cpp)
target_link_libraries(meshc PRIVATE meshc_build CLI11::CLI11)
add_executable(meshc::meshc ALIAS meshc)
include(${PROJECT_SOURCE_DIR}/cmake/meshc-add-packs.cmake)
