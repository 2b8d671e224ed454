#pragma once

#include "formats/pack/reader.h"

namespace meshc {

/// How many vertices a device with a 16-entry FIFO cache transforms to draw the triangles of level 0.
std::uint64_t cache_misses(const pack::Pack& pack);

} // namespace meshc
