#pragma once

#include "lib/process/indexed_mesh.h"

namespace meshc {

enum class OrderMethod {
    fifo,     ///< For a first-in, first-out cache of 16 vertices. It takes a quarter of the time of the others.
    adaptive, ///< For a cache of any kind and size.
    strips,   ///< For triangles that will be converted to strips.
};

struct OrderGoals {
    OrderMethod method = OrderMethod::fifo;
    bool less_overdraw = false; ///< Outer faces first, at the cost of up to 5 % more cache misses.
};

/// Reorders the triangles of each block for a device's vertex cache. The blocks must be triangle lists that index
/// `positions`. A block may get a new array of indices.
void order_for_cache(std::span<Block* const> blocks, std::span<const Vec3> positions, OrderGoals goals);

} // namespace meshc
