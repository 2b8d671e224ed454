# This folder is installed as sources, so it uses nothing of the project's CMake files but those of formats/pack.

# A game that builds the libraries itself may define these targets first.
if(NOT TARGET meshoptimizer::meshoptimizer)
  find_package(meshoptimizer CONFIG REQUIRED)
endif()
if(NOT TARGET zstd::libzstd)
  find_package(zstd CONFIG REQUIRED)
endif()

# Older packages of zstd lack the first name.
if(TARGET zstd::libzstd)
  set(zstd zstd::libzstd)
elseif(TARGET zstd::libzstd_shared)
  set(zstd zstd::libzstd_shared)
else()
  set(zstd zstd::libzstd_static)
endif()

add_library(meshc_unpack STATIC unpack.cpp)
add_library(meshc::unpack ALIAS meshc_unpack)
target_link_libraries(meshc_unpack PUBLIC meshc_pack meshoptimizer::meshoptimizer ${zstd})
meshc_keep_portable(meshc_unpack)
