// The cost of a collapse as the samples measure it, and the effect of one collapse on the samples.
#pragma once

#include "lib/process/edge_collapse.h"
#include "lib/process/fan.h"

#include <optional>

namespace meshc {

/// Evaluates and applies the collapses of one point at a time. It keeps scratch arrays, so each thread needs its own.
/// Only `collapse_onto` writes to the state.
class SampledCollapser {
public:
    /// `triangle_area` is the mean area of a triangle at the target count.
    SampledCollapser(Simplification& state, LiveSurface& live, float triangle_area)
        : state_(state), surface_(*state.surface), live_(live), fan_(state, live), quadrics_(state, triangle_area),
          triangle_area_(triangle_area) {}

    /// Sets what the other methods move: one point, or all those of a card. No anchor may get farther than `max_error`.
    void select(std::span<const Index> sources, float max_error);

    /// The collapse that costs least per removed triangle. A card collapses onto its first point.
    Collapse cheapest_collapse();

    /// Applies a collapse. `changed_points` gets the points of the triangles that it changed, some more than once.
    void collapse_onto(Index target, std::vector<Index>& changed_points);

private:
    // A cost that is known to reach `bound` may be returned unfinished.
    float cost_of(Index target, float bound);
    float area_cost(Index target) const;
    float pixel_cost(float bound) const;
    float distance_cost(float bound);
    float protrusion_cost();

    float thinning_cost(float lost_weight) const;
    float cost_of_distance(float squared_distance) const;
    float tear_error(const std::array<Index, 3>& wedges, float area) const;
    float protruding_area(const std::array<Index, 3>& points, const TriangleStyle& style) const;
    void replace_wedges(Index target);
    NearPlace place_anchor(const Anchor& anchor, float squared_enough) const;
    void hand_over_pixels();
    void hand_over_anchors();

    Simplification& state_;
    const WedgeSurface& surface_;
    LiveSurface& live_;
    Fan fan_;
    PointCollapser quadrics_;
    float triangle_area_;

    // Of the selected fan, as it is.
    float max_squared_error_ = 0;
    float area_ = 0;
    float weight_ = 0;      ///< Of its pixels.
    float shown_share_ = 0; ///< That weight over its area.
    float error_ = 0;       ///< Of its pixels and its tears.
    bool is_sheet_ = false; ///< It lies in one plane, and is no card.
    std::optional<float> protruding_area_;

    std::vector<Collapse> candidates_;
    std::vector<PixelSample> pixels_;
};

} // namespace meshc
