add_executable(bystander bystander.cpp)
target_link_libraries(bystander PRIVATE meshview_parts)
target_compile_options(bystander PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)

# This puts the compiler's other files for Windows before the linter, in a build that has none of its libraries.
add_library(windows_only_sources OBJECT EXCLUDE_FROM_ALL
  ${PROJECT_SOURCE_DIR}/cli/meshc/allocation_windows.cpp ${PROJECT_SOURCE_DIR}/formats/support/system/worker_windows.cpp)
target_include_directories(windows_only_sources PRIVATE ${PROJECT_SOURCE_DIR})
