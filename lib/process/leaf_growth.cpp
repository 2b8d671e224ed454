#include "lib/process/leaf_growth.h"

#include "formats/support/renumbering.h"
#include "lib/process/indexed_mesh.h"

#include <algorithm>

namespace meshc {
namespace {

constexpr float max_leaf_scale = 4;
constexpr int scale_bisections = 7;

/// No point moves farther than this, or than this share of its error limit.
constexpr float max_growth_step = 0.1F;
constexpr float max_share_of_error = 0.9F;

constexpr Index crown_view_side = 128;
constexpr float crown_frame_margin = 1.25F; ///< Leaves room for growth.

} // namespace

LeafGrowth::LeafGrowth(const WedgeSurface& surface, std::span<const Plant> plants)
    : surface_(surface), frames_(plants.size()), coverages_(plants.size()) {
    if (plants.empty())
        return;
    leaf_points_.resize(surface.points.size());
    for (Index plant = 0; plant < plants.size(); ++plant) {
        for (const Leaf& leaf : plants[plant]) {
            float radius = 0;
            for (const Index point : leaf.points)
                radius = std::max(radius, glm::distance(surface.points[point], leaf.center));
            for (const Index point : leaf.points)
                leaf_points_[point] = {.plant = plant, .center = leaf.center, .radius = radius};
        }
    }

    const std::vector<Crown> crowns = sort_into_crowns(remapped(surface.corner_wedges, surface.wedge_points));
    for (Index plant = 0; plant < plants.size(); ++plant) {
        const Array<Vec3> points = gather(surface.points, crowns[plant].points);
        frames_[plant] = frame_around(points, crowns[plant].triangles, crown_view_side);
        frames_[plant].diameter *= crown_frame_margin;
        coverages_[plant] = count_covered_pixels(points, crowns[plant].triangles, frames_[plant]);
    }
}

std::vector<LeafGrowth::Crown> LeafGrowth::sort_into_crowns(std::span<const Index> corner_points) const {
    std::vector<Crown> crowns(frames_.size());
    for (const Index point : corner_points)
        if (leaf_points_[point].plant != no_index)
            crowns[leaf_points_[point].plant].triangles.corner_points.push_back(point);
    Renumbering renumbering(surface_.points.size());
    for (Crown& crown : crowns) {
        for (Index& point : crown.triangles.corner_points)
            point = renumbering(point);
        crown.points = renumbering.finish();
        crown.triangles.is_two_sided.assign(crown.triangles.corner_points.size() / 3, true);
    }
    return crowns;
}

Array<Vec3> LeafGrowth::scaled_points(const Crown& crown, float scale, std::span<const float> max_errors,
                                      std::span<const Vec3> positions) const {
    Array<Vec3> scaled;
    for (const Index point : crown.points) {
        float max_step = surface_.is_locked(point) ? 0 : max_growth_step;
        if (!max_errors.empty())
            max_step = std::clamp(max_share_of_error * max_errors[point], 0.0F, max_step);
        const LeafPoint& leaf = leaf_points_[point];
        const float growth = std::min(scale - 1, max_step / leaf.radius);
        scaled.push_back(positions[point] + (positions[point] - leaf.center) * growth);
    }
    return scaled;
}

void LeafGrowth::grow(std::span<const Index> corner_points, std::span<const float> max_errors,
                      std::span<Vec3> positions) const {
    if (frames_.empty())
        return;
    const std::vector<Crown> crowns = sort_into_crowns(corner_points);
    for (Index plant = 0; plant < crowns.size(); ++plant) {
        const Crown& crown = crowns[plant];
        if (crown.points.empty())
            continue;
        float too_small = 1;
        float too_large = max_leaf_scale;
        for (int step = 0; step < scale_bisections; ++step) {
            const float scale = (too_small + too_large) / 2;
            const Array<Vec3> points = scaled_points(crown, scale, max_errors, positions);
            if (count_covered_pixels(points, crown.triangles, frames_[plant]) < coverages_[plant])
                too_small = scale;
            else
                too_large = scale;
        }
        const Array<Vec3> grown = scaled_points(crown, too_small, max_errors, positions);
        for (Index point = 0; point < grown.size(); ++point)
            positions[crown.points[point]] = grown[point];
    }
}

} // namespace meshc
