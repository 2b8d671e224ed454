# Most of the time of a build goes on reading the libraries' headers and instantiating their templates. So the sources
# of a folder are compiled as one unit, and their private names must differ.

# Every unit of the compiler reads these. GCC accepts one precompiled copy for targets whose macros differ, which other
# compilers do not promise.
function(meshc_use_precompiled_headers target)
  if(NOT MESHC_UNITY OR NOT CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    return()
  endif()
  # In a debug build, fmt's request to optimise itself outlives a precompiled header, and breaks vector intrinsics.
  target_compile_options(${target} PRIVATE "-DFMT_GCC_PRAGMA(x)=")
  if(NOT target STREQUAL meshc_formats)
    target_precompile_headers(${target} REUSE_FROM meshc_formats)
    return()
  endif()
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <atomic> <charconv> <chrono> <cmath> <filesystem> <functional> <map> <memory> <optional> <set>
    <span> <string> <unordered_map> <variant> <vector> <fmt/format.h> <glm/glm.hpp> <glm/gtc/quaternion.hpp>)
endfunction()

# meshc_add_folders(<target> <folder>...)
#
# Adds the sources under each folder. A file whose name ends in _posix or _windows is for that system alone.
function(meshc_add_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${MESHC_UNITY} UNITY_BUILD_MODE GROUP)
  foreach(folder IN LISTS ARGN)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cpp)
    if(WIN32)
      list(FILTER sources EXCLUDE REGEX "_posix\\.cpp$")
    else()
      list(FILTER sources EXCLUDE REGEX "_windows\\.cpp$")
    endif()
    target_sources(${target} PRIVATE ${sources})

    # The system's headers define macros that must not reach other files.
    list(FILTER sources EXCLUDE REGEX "_(posix|windows)\\.cpp$")
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(MAKE_C_IDENTIFIER ${folder} group)
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# For code that does no work for each vertex or texel.
function(meshc_optimize_for_build_time target)
  if(NOT MSVC AND NOT MESHC_SANITIZE)
    target_compile_options(${target} PRIVATE $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O1>)
  endif()
endfunction()

# For the libraries that are installed as sources, whose own CMake files cannot use this one. They use the standard
# `assert`, so that a game's own NDEBUG controls it.
function(meshc_configure_shipped_target target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${MESHC_UNITY} UNITY_BUILD_BATCH_SIZE 0)
  if(MESHC_ASSERTS)
    target_compile_options(${target} PRIVATE -UNDEBUG)
  endif()
endfunction()
