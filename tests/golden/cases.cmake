# meshc_add_golden_cases(<target>)
#
# Gives a doctest program one test case for each folder here. A build notices when folders come or go.
function(meshc_add_golden_cases target)
  set(root ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${root} ${root}/*)

  set(code "#include \"tests/golden/golden.h\"\n\n#include <doctest/doctest.h>\n\n")
  foreach(name IN LISTS entries)
    if(IS_DIRECTORY ${root}/${name})
      string(APPEND code "TEST_CASE(\"golden: ${name}\") { meshc::golden::check_case(\"${name}\"); }\n")
    endif()
  endforeach()

  # The list is a unit of its own, so that a new case does not recompile the other tests.
  set(list_file ${CMAKE_CURRENT_BINARY_DIR}/golden_cases.cpp)
  file(CONFIGURE OUTPUT ${list_file} CONTENT "${code}" @ONLY)
  set_source_files_properties(${list_file} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${root}/golden.cpp ${list_file})
endfunction()
