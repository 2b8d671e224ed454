// Reads the packs of `meshc build --compress`. Link meshc::unpack, which needs meshoptimizer and zstd. Standard C++17,
// without exceptions.
//
// `meshc::pack::unpack` turns a compressed file into the plain pack, and leaves a plain one as it is:
//
//     std::vector<unsigned char> file = read_whole_file(path);
//     meshc::pack::Pack pack;
//     meshc::pack::Status status = meshc::pack::unpack(file);
//     if (status.ok())
//         status = meshc::pack::open(file.data(), file.size(), pack);
#pragma once

#include <meshc/pack.h>

#include "formats/unpack/unpack.h" // `unpack`, into a vector or your own memory, and `unpacked_size`.
