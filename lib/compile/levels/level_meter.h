#pragma once

#include "lib/compile/levels/model_surface.h"
#include "lib/process/simplify.h"
#include "lib/process/surface_distance.h"

namespace meshc {

/// Measures generated levels against level 0, at rest and in each pose. All distances are in the surface's space.
class LevelMeter {
public:
    /// All of these must outlive it.
    LevelMeter(const ModelSurface& model, const SurfaceSource& source, const Visibility& visibility);

    /// `positions` has each point's place in the level, at rest.
    SurfaceDistances measure(const Simplification& state, std::span<const Vec3> positions,
                             SurfaceDistances lower_bounds) const;

    /// For each remaining point, whether the level is farther than `max_distance` from level 0 around it.
    std::vector<bool> find_far_points(const Simplification& state, std::span<const Vec3> positions,
                                      float max_distance) const;

private:
    NearSurface level_in_pose(const Simplification& state, std::span<const Vec3> positions, Index pose) const;

    const ModelSurface& model_;
    const SurfaceSource& source_;
    const Visibility& visibility_;
    std::vector<NearSurface> originals_; ///< In each pose, as `Visibility` numbers them.
};

} // namespace meshc
