// Grows the leaves that a level keeps, until they cover as much of a picture as all the leaves did.
#pragma once

#include "lib/process/depth_views.h"
#include "lib/process/plants.h"

namespace meshc {

class LeafGrowth {
public:
    /// The surface must outlive it.
    LeafGrowth(const WedgeSurface& surface, std::span<const Plant> plants);

    /// Scales the leaves of each plant about their centres. `corner_points` has the triangles that remain, and
    /// `positions` each point of the surface. `max_errors` is as in `simplify`.
    void grow(std::span<const Index> corner_points, std::span<const float> max_errors, std::span<Vec3> positions) const;

private:
    /// Some triangles of one plant, with their own numbering of the points.
    struct Crown {
        Array<Index> points; ///< The surface's number of each.
        Occluders triangles;
    };

    struct LeafPoint {
        Index plant = no_index;
        Vec3 center{};    ///< Of its leaf.
        float radius = 0; ///< Of its leaf.
    };

    std::vector<Crown> sort_into_crowns(std::span<const Index> corner_points) const;
    Array<Vec3> scaled_points(const Crown& crown, float scale, std::span<const float> max_errors,
                              std::span<const Vec3> positions) const;

    const WedgeSurface& surface_;
    std::vector<LeafPoint> leaf_points_; ///< For each point of the surface, unless there are no plants.

    // Of each whole plant.
    std::vector<ViewFrame> frames_;
    std::vector<std::size_t> coverages_; ///< In pixels.
};

} // namespace meshc
