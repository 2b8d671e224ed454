find_package(doctest REQUIRED)

add_executable(meshc_tests)
meshc_add_folders(meshc_tests .)
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(meshc_tests
  PRIVATE meshc_compiler meshc_fuzz_targets doctest::doctest meshoptimizer::meshoptimizer PkgConfig::libxxhash)
# Both make the tests quicker to compile. The code under test is optimised as usual.
target_compile_definitions(meshc_tests PRIVATE DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
target_compile_options(meshc_tests PRIVATE $<$<NOT:$<CXX_COMPILER_ID:MSVC>>:-O0>)
add_test(NAME unit COMMAND meshc_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
