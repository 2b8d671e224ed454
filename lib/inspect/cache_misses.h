#pragma once

#include "formats/pack/reader.h"

namespace meshc {

/// The vertices that a device with a first-in, first-out cache of 16 transforms to draw the triangles of level 0.
std::uint64_t cache_misses(const pack::Pack& pack);

} // namespace meshc
