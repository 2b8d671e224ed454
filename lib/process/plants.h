#pragma once

#include "lib/process/wedge_surface.h"

namespace meshc {

/// A leaf with no more points is a card: its shape is all in its texture, so half of one is no use.
inline constexpr std::size_t max_card_points = 4;

/// A small, flat and open piece of a surface that is joined to nothing.
struct Leaf {
    std::vector<Index> points;
    Vec3 center;
    Vec3 normal; ///< Of its largest triangle.
    Index material;
};

/// The leaves of one material.
using Plant = std::vector<Leaf>;

/// A material is foliage if it has many leaves, and most lie at an angle to the nearest other one, as tiles, decals and
/// pickets do not.
std::vector<Plant> find_plants(const WedgeSurface& surface);

} // namespace meshc
