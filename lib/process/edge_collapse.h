// The cost of a collapse as the quadrics estimate it, and the effect of one collapse on the quadrics.
#pragma once

#include "lib/process/simplify.h"

#include <limits>

namespace meshc {

inline constexpr float infinite_cost = std::numeric_limits<float>::infinity();

/// A move of a point, or of a wedge, onto `target`.
struct Collapse {
    float cost; ///< `infinite_cost` if there is no such move.
    Index target;
};

/// Whether the normal of the triangle (origin, p, q) rotates by more than about 75 degrees when its first corner moves
/// by `step`.
bool triangle_flips(Vec3 p, Vec3 q, Vec3 step);

/// Makes the collapse of a point dearer, the nearer its importance is to 1.
inline float weigh_by_importance(float cost, float importance) {
    const float mobility = 1 - importance;
    return cost / (mobility * mobility * mobility);
}

/// Evaluates and applies the collapses of one point at a time. It keeps scratch arrays, so each thread needs its own.
class PointCollapser {
public:
    /// `triangle_area` is the mean area of a triangle at the target count.
    PointCollapser(Simplification& state, float triangle_area)
        : state_(state), surface_(*state.surface), triangle_area_(triangle_area) {}

    /// Sets the point that the other methods work on. `corners` are all of its remaining corners.
    void select(Index point, std::span<const Index> corners);

    /// The collapse that costs least per removed triangle, of those whose estimated error is near `max_error` or below.
    /// The points of cards have none.
    Collapse cheapest_collapse(float max_error);

    /// Lists those collapses and any shorter than `max_error`, cheapest first. Flips and importance are not in their
    /// costs.
    void list_collapses(float max_error, std::vector<Collapse>& collapses);

    /// The wedge that replaces one of the point's when it collapses onto `target`.
    Index replacement_of(Index wedge, Index target) const;

    /// Remaps the point's wedges, and merges its quadrics into those of `target`, which must be a neighbour. It writes
    /// only to the data of these two points.
    void collapse_onto(Index target);

private:
    struct Neighbour {
        Index point;
        Index wedge;            ///< Its wedge in one of the shared triangles.
        Index shared_triangles; ///< Those that a collapse onto it removes.
        float cost = 0;         ///< Per removed triangle, of the terms computed so far.
        bool has_attribute_cost = false;

        float per_triangle(float total) const { return total / static_cast<float>(shared_triangles); }
    };

    Vec3 step_to(Index point) const { return surface_.points[point] - surface_.points[point_]; }

    void find_neighbours();
    void add_neighbour(Index corner);
    Index shared_wedge_at(Index neighbour) const;

    float position_cost(const Neighbour& neighbour, float max_error) const;
    Collapse cheapest_wedge_collapse(Index wedge, Index neighbour, Index shared_wedge) const;
    float current_area(Index wedge) const;
    float flipped_area(Index target) const;
    float lost_extent(Index target) const;

    Simplification& state_;
    const WedgeSurface& surface_;
    float triangle_area_;

    Index point_ = 0;
    std::span<const Index> corners_;
    std::vector<Index> wedges_; ///< Of `corners_`, each once.
    std::vector<Neighbour> neighbours_;
};

} // namespace meshc
