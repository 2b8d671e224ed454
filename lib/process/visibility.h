// Which parts of a surface can be seen from outside it, at rest and in its poses.
#pragma once

#include "lib/process/depth_views.h"
#include "lib/process/wedge_surface.h"

namespace meshc {

class Visibility {
public:
    /// The surface must outlive it.
    explicit Visibility(const WedgeSurface& surface);

    /// Pose 0 is the rest pose, and pose n + 1 is the surface's `poses[n]`.
    Index pose_count() const { return count_of(views_); }
    const Array<Vec3>& points(Index pose) const { return pose == 0 ? surface_.points : surface_.poses[pose - 1]; }
    const DepthViews& views(Index pose) const { return views_[pose]; }

    /// Whether a view sees a place in a pose. `point` is one of the triangle that the place is on. A mesh that is drawn
    /// several times counts as always seen, since the surface has it in only one of its places.
    bool sees(Index pose, Index view, Index point, Vec3 position) const {
        return is_instanced_[point] || views_[pose].sees(view, position);
    }

    /// The same for `DepthViews::exposure`.
    float exposure(Index pose, Index point, Vec3 position) const {
        return is_instanced_[point] ? 1 : views_[pose].exposure(position);
    }

    /// The largest exposure, in any pose, of a place on a triangle. The weights are barycentric.
    float exposure(std::span<const Index, 3> corner_points, Vec3 weights) const;

    /// The same for each point.
    const Array<float>& point_exposures() const { return point_exposures_; }

private:
    const WedgeSurface& surface_;
    std::vector<DepthViews> views_;
    std::vector<bool> is_instanced_; ///< Of each point.
    Array<float> point_exposures_;
};

} // namespace meshc
