add_library(meshc_fuzz_targets STATIC targets.cpp)
target_link_libraries(meshc_fuzz_targets PUBLIC meshc_build)
if(NOT MESHC_SANITIZE AND NOT MSVC)
  target_compile_options(meshc_fuzz_targets PRIVATE -O0) # It only calls the code under test.
endif()

# These two link only in the builds that `./dev fuzz` and `./dev sanitize` make.
add_executable(meshc_fuzz EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(meshc_fuzz PRIVATE meshc_fuzz_targets)
target_link_options(meshc_fuzz PRIVATE -fsanitize=fuzzer)

add_executable(meshc_race EXCLUDE_FROM_ALL race.cpp)
target_link_libraries(meshc_race PRIVATE meshc_formats)
