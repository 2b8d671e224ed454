# meshc_add_packs(<target> SOURCES <model>... [OPTIONS <argument>...] [OUTPUT_DIR <folder>])
#
# Adds a target, built by default, that compiles each model into OUTPUT_DIR (default: the current binary folder).
# The packs mirror the folders under the deepest one that holds all the models. Relative paths in SOURCES and
# OPTIONS count from the current source folder. The target's MESHC_PACKS property lists the packs.
cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

function(meshc_add_packs target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OUTPUT_DIR" "SOURCES;OPTIONS")
  if(arg_UNPARSED_ARGUMENTS OR NOT arg_SOURCES)
    message(FATAL_ERROR "Usage: meshc_add_packs(<target> SOURCES <model>... [OPTIONS ...] [OUTPUT_DIR <folder>])")
  endif()
  get_filename_component(output_dir "./${arg_OUTPUT_DIR}" ABSOLUTE BASE_DIR "${CMAKE_CURRENT_BINARY_DIR}")
  if(IS_ABSOLUTE "${arg_OUTPUT_DIR}")
    set(output_dir "${arg_OUTPUT_DIR}")
  endif()

  set(models "")
  set(root "")
  foreach(model IN LISTS arg_SOURCES)
    cmake_path(ABSOLUTE_PATH model NORMALIZE)
    list(APPEND models "${model}")
    if(NOT root)
      set(root "${model}")
    endif()
    cmake_path(IS_PREFIX root "${model}" holds_model)
    cmake_path(HAS_RELATIVE_PART root has_parent)
    while(has_parent AND (NOT holds_model OR root STREQUAL model))
      cmake_path(GET root PARENT_PATH root)
      cmake_path(IS_PREFIX root "${model}" holds_model)
      cmake_path(HAS_RELATIVE_PART root has_parent)
    endwhile()
  endforeach()
  list(REMOVE_DUPLICATES models)

  # A Windows installation can serve a cross-build, through Wine.
  set(program meshc::meshc)
  get_target_property(location meshc::meshc IMPORTED_LOCATION_RELEASE)
  if(location MATCHES "\\.exe$" AND NOT CMAKE_HOST_WIN32)
    set(program ${CMAKE_CROSSCOMPILING_EMULATOR} "${location}")
  endif()
  if(CMAKE_GENERATOR MATCHES "Visual Studio")
    list(PREPEND arg_OPTIONS --message-format msvc)
  endif()

  set(packs "")
  foreach(model IN LISTS models)
    cmake_path(RELATIVE_PATH model BASE_DIRECTORY "${root}" OUTPUT_VARIABLE name)
    cmake_path(REPLACE_EXTENSION name LAST_ONLY .meshpack)
    set(pack "${output_dir}/${name}")
    if(pack IN_LIST packs)
      message(FATAL_ERROR "meshc_add_packs: two of the SOURCES would write ${pack}; leave one out")
    endif()
    list(APPEND packs "${pack}")

    # meshc leaves an unchanged pack's timestamp alone. Ninja then skips what depends on it, but other tools would
    # run the command again and again.
    set(touch "")
    if(NOT CMAKE_GENERATOR MATCHES Ninja)
      set(touch COMMAND "${CMAKE_COMMAND}" -E touch_nocreate "${pack}")
    endif()
    set(depfile "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.dir/${name}.d")
    add_custom_command(
      OUTPUT "${pack}"
      COMMAND ${program} build "${model}" -o "${pack}" --depfile "${depfile}" --quiet ${arg_OPTIONS}
      ${touch}
      DEPENDS "${model}" "$<TARGET_FILE:meshc::meshc>"
      DEPFILE "${depfile}"
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
      COMMENT "Compiling ${name}"
      VERBATIM)
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${packs})
  set_target_properties(${target} PROPERTIES MESHC_PACKS "${packs}")
endfunction()

cmake_policy(POP)
