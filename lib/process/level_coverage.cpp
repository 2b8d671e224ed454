#include "lib/process/level_coverage.h"

#include <algorithm>

namespace meshc {
namespace {

constexpr Index max_view_side = 96;
constexpr std::size_t min_telling_pixels = 200;

} // namespace

LevelCoverage::LevelCoverage(const Simplification& full, std::span<const Plant> plants)
    : is_on_leaf_(full.surface->points.size()) {
    for (const Plant& plant : plants)
        for (const Leaf& leaf : plant)
            for (const Index point : leaf.points)
                is_on_leaf_[point] = true;
    add_triangles(full, true, leaves_);

    const Occluders triangles = triangles_of(full);
    const Index side = std::min(view_side_for(full.triangles.size()), max_view_side);
    frame_ = frame_around(full.surface->points, triangles, side);
    full_pixel_count_ = count_covered_pixels(full.surface->points, triangles, frame_);
}

void LevelCoverage::add_triangles(const Simplification& state, bool of_leaves, Occluders& triangles) const {
    for (Index triangle = 0; triangle < state.triangles.size(); ++triangle) {
        const std::span<const Index> points(&state.corner_points[3 * triangle], 3);
        if (is_on_leaf_[points[0]] != of_leaves)
            continue;
        append(triangles.corner_points, points);
        triangles.is_two_sided.push_back(state.style_of(triangle).is_two_sided);
    }
}

Occluders LevelCoverage::triangles_of(const Simplification& state) const {
    Occluders triangles = leaves_;
    add_triangles(state, false, triangles);
    return triangles;
}

float LevelCoverage::kept_share(const Simplification& level) const {
    if (full_pixel_count_ < min_telling_pixels)
        return 1;
    const std::size_t pixel_count = count_covered_pixels(level.surface->points, triangles_of(level), frame_);
    return static_cast<float>(pixel_count) / static_cast<float>(full_pixel_count_);
}

} // namespace meshc
