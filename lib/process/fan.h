// The triangles round a point, before and after one of its collapses, and where their samples would go.
#pragma once

#include "lib/process/live_surface.h"

namespace meshc {

/// A triangle as it would be after a collapse. Its arrays start at the corner that moves.
struct MovedTriangle {
    Index corner;
    std::array<Index, 3> points;
    std::array<Index, 3> wedges;
    Vec3 first_edge;
    Vec3 second_edge;
    Vec3 normal; ///< Its length is twice the area.
    float area;
    const TriangleStyle* style;
};

/// What a pixel would show after a collapse.
struct PixelHit {
    Index triangle = no_index; ///< `no_index` if its line of sight would meet none of the fan's.
    float error = 1;           ///< See `pixel_error`.
};

class Fan {
public:
    Fan(const Simplification& state, const LiveSurface& live) : state_(state), surface_(*state.surface), live_(live) {}

    /// Sets what moves: one point, or all those of a card.
    void select(std::span<const Index> sources);

    std::span<const Index> sources() const { return sources_; }
    bool is_card() const { return sources_.size() > 1; }

    /// One of each triangle. Round a single point, it is the one at that point.
    std::span<const Index> corners() const { return corners_; }

    bool is_planar() const;

    /// Works out the collapse onto `target`, which the methods below then describe. The moved corners still have their
    /// old wedges.
    void move_to(Index target);

    std::span<MovedTriangle> moved() { return moved_; }
    std::span<const MovedTriangle> moved() const { return moved_; }
    std::span<const Index> removed_triangles() const { return removed_; }

    /// A collapse leaves the outline of a fan as it was. So a line of sight that met the fan either meets a moved
    /// triangle or now passes the model by at that place, and no other triangle need be tried.
    PixelHit trace(const PixelSample& pixel) const;

    /// The fan's anchors, after a new one for each point that would be left with no triangle.
    std::span<const Anchor> list_anchors();

    /// The moved triangle that would be nearest to the anchor, or the first one found within `squared_enough`.
    NearPlace place(const Anchor& anchor, float squared_enough) const;

private:
    const Simplification& state_;
    const WedgeSurface& surface_;
    const LiveSurface& live_;

    std::vector<Index> sources_;
    std::vector<Index> corners_;

    Index target_ = 0;
    std::vector<MovedTriangle> moved_;
    std::vector<Index> removed_;
    std::vector<Index> removed_points_; ///< Three for each of those.
    std::vector<Anchor> anchors_;
};

/// The points or the wedges of a corner's triangle, starting with its own.
std::array<Index, 3> starting_at(std::span<const Index> corner_values, Index corner);

} // namespace meshc
