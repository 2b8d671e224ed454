// Turns a compressed pack into the plain pack. Standard C++17, with no exceptions. Any thread may call these.
#pragma once

#include "formats/pack/reader.h"

#include <vector>

namespace meshc::pack {

/// A few kilobytes can stand for gigabytes of zeros, so `unpack` needs a limit. This is its default, in bytes.
inline constexpr std::size_t default_max_unpacked_size = std::size_t{1} << 30;

/// If `file` is a compressed pack, replaces it with the plain pack, which `open` then checks as usual. Any other file
/// is left as it is, with no fault. A failure leaves it as it is too.
Status unpack(std::vector<unsigned char>& file, std::size_t max_size = default_max_unpacked_size);

/// Checks a compressed pack's checksum and every size that it states, and gives the plain pack's size. It allocates
/// nothing. `bytes` must start at a multiple of `memory_alignment`.
Status unpacked_size(const void* bytes, std::size_t size, std::size_t& plain_size);

/// Unpacks a compressed pack into the caller's memory, which must start at a multiple of `memory_alignment`, and hold
/// at least what `unpacked_size` gives. While it runs, it takes up to 2.3 MiB more from `malloc`.
Status unpack(const void* bytes, std::size_t size, void* plain, std::size_t capacity);

} // namespace meshc::pack
