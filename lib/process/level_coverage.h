// How much of a picture a level still covers. A distance cannot tell: a floor of separate tiles may lose most of them,
// and still lie near to every place that it had.
#pragma once

#include "lib/process/depth_views.h"
#include "lib/process/plants.h"
#include "lib/process/simplify.h"

namespace meshc {

/// Leaves count as they are in the full surface, since a plant is meant to lose them.
class LevelCoverage {
public:
    /// `full` is the state before any collapse.
    LevelCoverage(const Simplification& full, std::span<const Plant> plants);

    /// The pixels that the level covers from all round, over those that the full surface does. It is 1 if they are too
    /// few to tell.
    float kept_share(const Simplification& level) const;

private:
    void add_triangles(const Simplification& state, bool of_leaves, Occluders& triangles) const;
    Occluders triangles_of(const Simplification& state) const;

    std::vector<bool> is_on_leaf_; ///< Of each point.
    Occluders leaves_;
    ViewFrame frame_;
    std::size_t full_pixel_count_;
};

} // namespace meshc
