#pragma once

#include <cstddef>
#include <cstdint>

namespace meshc::pack {

/// XXH64 with seed 0. It is written out here so that a game needs no library to open a pack.
std::uint64_t checksum(const void* bytes, std::size_t size);

} // namespace meshc::pack
