// The points of a model's surface in the poses of its clips.
#pragma once

#include "lib/compile/levels/clip_poses.h"
#include "lib/compile/levels/model_surface.h"

namespace meshc {

/// Wedges that meet at rest, and part in a pose, must not share a point. `first_equals` has the first wedge with each
/// wedge's position; this narrows it to the first that also stays with it. The model needs only its wedges' vertices.
void separate_parting_wedges(const ModelSurface& model, const SurfaceSource& source, std::span<Index> first_equals);

/// Where the surface's points lie in a pose, if they lie at `positions` at rest. Both are in the surface's space.
Array<Vec3> posed_points(const ModelSurface& model, const SurfaceSource& source, Index pose,
                         std::span<const Vec3> positions);

} // namespace meshc
