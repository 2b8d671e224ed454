#pragma once

#include "lib/process/indexed_mesh.h"

namespace meshc {

struct OrderGoals {
    bool long_strips = false;
    bool less_overdraw = false; ///< Outer faces first, for up to 5 % more cache misses.
};

/// Reorders the triangles of each block so that a device's vertex cache is hit more often.
void order_for_cache(std::span<Block* const> blocks, std::span<const Vec3> positions, OrderGoals goals);

} // namespace meshc
