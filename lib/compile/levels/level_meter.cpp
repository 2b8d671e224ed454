#include "lib/compile/levels/level_meter.h"

#include "lib/compile/levels/posed_points.h"

#include <algorithm>

namespace meshc {

LevelMeter::LevelMeter(const ModelSurface& model, const SurfaceSource& source, const Visibility& visibility)
    : model_(model), source_(source), visibility_(visibility) {
    for (Index pose = 0; pose < visibility.pose_count(); ++pose)
        originals_.emplace_back(visibility.points(pose),
                                remapped(model.surface.corner_wedges, model.surface.wedge_points));
}

NearSurface LevelMeter::level_in_pose(const Simplification& state, std::span<const Vec3> positions, Index pose) const {
    if (pose == 0)
        return {{positions.begin(), positions.end()}, state.corner_points};
    if (std::ranges::equal(positions, model_.surface.points))
        return {visibility_.points(pose), state.corner_points};
    const Index clip_pose = pose - 1; // `ClipPoses` does not count the rest pose.
    return {posed_points(model_, source_, clip_pose, positions), state.corner_points};
}

SurfaceDistances LevelMeter::measure(const Simplification& state, std::span<const Vec3> positions,
                                     SurfaceDistances lower_bounds) const {
    SurfaceDistances distances = lower_bounds;
    for (Index pose = 0; pose < originals_.size(); ++pose) {
        const auto exposure = [&](Index point, Vec3 position) { return visibility_.exposure(pose, point, position); };
        const NearSurface level = level_in_pose(state, positions, pose);
        distances = NearSurface::distances_between(originals_[pose], level, state.point_remap, exposure, distances);
    }
    return distances;
}

std::vector<bool> LevelMeter::find_far_points(const Simplification& state, std::span<const Vec3> positions,
                                              float max_distance) const {
    std::vector<bool> is_far(positions.size());
    for (Index pose = 0; pose < originals_.size(); ++pose) {
        const NearSurface level = level_in_pose(state, positions, pose);
        const Array<unsigned char> flags =
            NearSurface::find_far_points(originals_[pose], level, state.point_remap, max_distance);
        for (Index point = 0; point < flags.size(); ++point)
            if (flags[point] != 0)
                is_far[point] = true;
    }
    return is_far;
}

} // namespace meshc
