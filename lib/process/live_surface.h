// The remaining triangles of a simplification, indexed so that they can change one collapse at a time.
#pragma once

#include "formats/scene/box_tree.h"
#include "lib/process/simplify.h"

#include <optional>

namespace meshc {

/// A triangle, and how far it is from an anchor.
struct NearPlace {
    Index triangle = no_index;
    float squared_distance = std::numeric_limits<float>::infinity();
};

/// The squared distance from an anchor to a triangle, in the pose where that is largest. Once it is known to exceed
/// `bound`, any larger number may be returned.
float squared_anchor_distance(const WedgeSurface& surface, const Anchor& anchor, std::span<const Index, 3> points,
                              float bound);

/// Triangles and corners keep the numbers that they have in the state until `compact`.
class LiveSurface {
public:
    explicit LiveSurface(Simplification& state);

    Index corner_count(Index point) const { return corner_counts_[point]; }

    /// Appends the point's corners.
    void list_corners(Index point, std::vector<Index>& corners) const;

    std::span<const Index, 3> points_of(Index triangle) const {
        return std::span<const Index, 3>(&state_.corner_points[3 * triangle], 3);
    }

    void move_corner(Index corner, Index point, Index wedge);
    void remove_triangle(Index triangle);

    /// A triangle that is nearer to the anchor than `nearest`, and has none of the `excluded` points; or else
    /// `nearest`. It tries only a fixed number, and stops at one within `squared_enough`.
    NearPlace find_nearer(const Anchor& anchor, NearPlace nearest, std::span<const Index> excluded,
                          float squared_enough) const;

    /// Rebuilds what `find_nearer` searches, if a fifth of the triangles have gone since that was last done.
    void refresh_index();

    /// Takes the removed triangles out of the state. Nothing else may be called afterwards.
    void compact();

private:
    void link(Index corner);
    void unlink(Index corner);

    Simplification& state_;
    std::vector<bool> is_removed_; ///< Of each triangle.
    std::size_t live_count_;

    // A doubly linked list of the corners at each point.
    Array<Index> first_corners_;
    Array<Index> corner_counts_;
    Array<Index> next_corners_;
    Array<Index> previous_corners_;

    /// It has the triangles as they were when it was built, so a search may miss one that has grown since.
    std::optional<BoxTree> tree_;
    Array<Index> tree_triangles_;
};

} // namespace meshc
