#pragma once

#include "lib/process/indexed_mesh.h"

namespace meshc {

struct OrderGoals {
    bool long_strips = false;   ///< The triangles will be converted to strips.
    bool less_overdraw = false; ///< Outer faces first, at the cost of up to 5 % more cache misses.
};

/// Reorders the triangles of each block for a device's vertex cache. The blocks must be triangle lists that index
/// `positions`.
void order_for_cache(std::span<Block* const> blocks, std::span<const Vec3> positions, OrderGoals goals);

} // namespace meshc
