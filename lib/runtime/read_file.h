#pragma once

#include "lib/runtime/status.h"

#include <filesystem>
#include <vector>

namespace meshc::runtime::detail {

/// Reads a whole file. Unlike the C library's calls, this takes every form of path, long ones included.
Status read_file(const std::filesystem::path& path, std::vector<unsigned char>& bytes);

} // namespace meshc::runtime::detail
