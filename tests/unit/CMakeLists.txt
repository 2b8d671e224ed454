find_package(doctest REQUIRED)
include(${doctest_DIR}/doctest.cmake)
include(../golden/cases.cmake)

add_executable(meshc_tests)
meshc_add_folders(meshc_tests .)
meshc_add_golden_cases(meshc_tests)
target_link_libraries(meshc_tests
  PRIVATE meshc_compiler meshc_fuzz_targets doctest::doctest meshoptimizer::meshoptimizer meshc::xxhash)

# These make the tests quicker to compile: one unit for both folders, and no optimisation. The code under test is
# optimised as usual.
set_target_properties(meshc_tests PROPERTIES UNITY_BUILD_MODE BATCH UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_compile_definitions(meshc_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(meshc_tests PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)

# A sanitized build optimises only the mesh algorithms, where the tests spend their time. Their objects are linked
# first, since the linker keeps the first copy of each inline function.
if(MESHC_SANITIZE)
  target_compile_options(meshc_process PRIVATE -O1)
  target_sources(meshc_tests PRIVATE $<TARGET_OBJECTS:meshc_process>)
endif()

# Listing the cases runs the program during the build. A cross-compiled program cannot run there, and a sanitized one
# may need the address layout that `./dev sanitize` sets up. So those builds have one entry for all cases.
if(CMAKE_CROSSCOMPILING OR MESHC_SANITIZE)
  add_test(NAME meshc_tests COMMAND meshc_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  return()
endif()

# An entry selects its case by name, and doctest succeeds when a name matches nothing. So an entry also fails unless
# exactly one case ran. That catches a name with a semicolon, which CMake splits, and two cases with one name.
doctest_discover_tests(meshc_tests
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  ADD_LABELS 0
  PROPERTIES FAIL_REGULAR_EXPRESSION "test cases: +([02-9]|[1-9][0-9]+)")
