#include "lib/process/fan.h"

#include "lib/process/triangle_corners.h"

#include <algorithm>

namespace meshc {
namespace {

/// The least barycentric weight of a place on a triangle, so that rounding opens no gap between two.
constexpr float min_barycentric_weight = -1e-3F;

/// A change of this much along a line of sight is as noticeable as one of material.
constexpr float noticed_depth_change = 0.015F;

/// Turning glass opaque, or the reverse, is noticed much more surely than that.
constexpr float blend_change = 10;

/// Where a line meets a moved triangle's plane. `across` is the cross product of the offset of one of the line's points
/// from the triangle's first corner, with the line's direction. The weights are not finite if they are parallel.
inline Vec3 crossing_weights(const MovedTriangle& triangle, Vec3 across, Vec3 direction) {
    const float scale = 1 / glm::dot(direction, triangle.normal);
    const float second = -glm::dot(across, triangle.second_edge) * scale;
    const float third = glm::dot(across, triangle.first_edge) * scale;
    return {1 - second - third, second, third};
}

inline bool is_on_triangle(Vec3 weights) {
    return std::min(std::min(weights.x, weights.y), weights.z) >= min_barycentric_weight;
}

} // namespace

std::array<Index, 3> starting_at(std::span<const Index> corner_values, Index corner) {
    return {corner_values[corner], corner_values[next_in_triangle(corner)],
            corner_values[previous_in_triangle(corner)]};
}

void Fan::select(std::span<const Index> sources) {
    sources_.assign(sources.begin(), sources.end());
    corners_.clear();
    for (const Index point : sources)
        live_.list_corners(point, corners_);
    if (is_card())
        std::erase_if(corners_, [](Index corner) { return corner % 3 != 0; });
}

bool Fan::is_planar() const {
    constexpr float min_cosine = 0.9999F;
    const auto normal_at = [&](Index corner) {
        const auto [a, b, c] = starting_at(state_.corner_points, corner);
        return triangle_normal(surface_.points[a], surface_.points[b], surface_.points[c]);
    };
    const Vec3 first = normal_at(corners_[0]);
    const auto is_parallel = [&](Index corner) { return std::abs(glm::dot(first, normal_at(corner))) > min_cosine; };
    return std::all_of(corners_.begin() + 1, corners_.end(), is_parallel);
}

void Fan::move_to(Index target) {
    target_ = target;
    moved_.clear();
    removed_.clear();
    const Vec3 origin = surface_.points[target];
    for (const Index corner : corners_) {
        const auto [source, next, previous] = starting_at(state_.corner_points, corner);
        if (is_card() || next == target || previous == target) {
            removed_.push_back(corner / 3);
            continue;
        }
        const Vec3 first_edge = surface_.points[next] - origin;
        const Vec3 second_edge = surface_.points[previous] - origin;
        const Vec3 normal = glm::cross(first_edge, second_edge);
        moved_.push_back({.corner = corner,
                          .points = {target, next, previous},
                          .wedges = starting_at(state_.corner_wedges, corner),
                          .first_edge = first_edge,
                          .second_edge = second_edge,
                          .normal = normal,
                          .area = glm::length(normal) / 2,
                          .style = &state_.style_of(corner / 3)});
    }
}

PixelHit Fan::trace(const PixelSample& pixel) const {
    const Vec3 offset = pixel.position - surface_.points[target_];
    const Vec3 across = glm::cross(offset, pixel.direction);
    PixelHit best;
    for (const MovedTriangle& triangle : moved_) {
        const Vec3 weights = crossing_weights(triangle, across, pixel.direction);
        if (!is_on_triangle(weights))
            continue;
        const float facing = glm::dot(pixel.direction, triangle.normal);
        if (facing < 0 && !triangle.style->is_two_sided)
            continue;

        const float depth_change = glm::dot(offset, triangle.normal) / facing / noticed_depth_change;
        float material_change = triangle.style->material == pixel.material ? 0 : 1;
        if (triangle.style->blend != pixel.blend)
            material_change += blend_change;
        const Array<WedgeValues>& all = surface_.wedge_values;
        const auto [a, b, c] = triangle.wedges;
        const WedgeValues values = interpolate_values(all[a], all[b], all[c], weights);
        const float error = pixel_error(pixel, values, depth_change * depth_change + material_change);
        if (error <= best.error)
            best = {.triangle = triangle.corner / 3, .error = error};
    }
    return best;
}

std::span<const Anchor> Fan::list_anchors() {
    anchors_.clear();
    anchors_.push_back(anchor_at_point(*state_.visibility, sources_[0]));

    removed_points_.clear();
    for (const Index triangle : removed_)
        append(removed_points_, live_.points_of(triangle));
    for (auto point = removed_points_.begin(); point != removed_points_.end(); ++point) {
        const bool gains_triangles = *point == target_ && !moved_.empty();
        if (*point == sources_[0] || gains_triangles)
            continue;
        const bool loses_all_triangles = std::count(point, removed_points_.end(), *point) == live_.corner_count(*point);
        if (loses_all_triangles)
            anchors_.push_back(anchor_at_point(*state_.visibility, *point));
    }

    for (const Index corner : corners_)
        append(anchors_, state_.samples[corner / 3].anchors);
    return anchors_;
}

NearPlace Fan::place(const Anchor& anchor, float squared_enough) const {
    NearPlace nearest;
    const auto is_near_enough = [&](const MovedTriangle& triangle) {
        const float squared = squared_anchor_distance(surface_, anchor, triangle.points, nearest.squared_distance);
        if (squared < nearest.squared_distance)
            nearest = {triangle.corner / 3, squared};
        return squared <= squared_enough;
    };

    // Most anchors lie just over one triangle, and that is quick to find.
    const Vec3 offset = anchor.position - surface_.points[target_];
    for (const MovedTriangle& triangle : moved_) {
        const Vec3 weights = crossing_weights(triangle, glm::cross(offset, triangle.normal), triangle.normal);
        if (is_on_triangle(weights) && is_near_enough(triangle))
            return nearest;
    }
    for (const MovedTriangle& triangle : moved_)
        if (is_near_enough(triangle))
            break;
    return nearest;
}

} // namespace meshc
