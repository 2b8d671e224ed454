// Places on triangles, as barycentric weights.
#pragma once

#include "formats/scene/geometry.h"
#include "formats/support/array.h"

#include <algorithm>
#include <array>

namespace meshc {

/// The place on a triangle that has these barycentric weights.
inline Vec3 place_on_triangle(std::span<const Vec3> points, std::span<const Index, 3> corner_points, Vec3 weights) {
    return points[corner_points[0]] * weights.x + points[corner_points[1]] * weights.y +
           points[corner_points[2]] * weights.z;
}

/// The barycentric weights of the place on the triangle (0, first, second) that is nearest to `offset`.
inline Vec3 nearest_weights(Vec3 offset, Vec3 first, Vec3 second) {
    const Vec3 normal = glm::cross(first, second);
    const Vec3 across = glm::cross(offset, normal);
    const float u = -glm::dot(across, second);
    const float v = glm::dot(across, first);
    const float whole = squared_length(normal);
    const Vec3 scaled(whole - u - v, u, v);
    if (scaled.x > 0 && scaled.y > 0 && scaled.z > 0)
        return scaled / whole;

    const std::array corners = {Vec3(0), first, second};
    Vec3 best(1, 0, 0);
    float best_squared = std::numeric_limits<float>::infinity();
    for (int opposite = 0; opposite < 3; ++opposite) {
        if (scaled[opposite] > 0)
            continue;
        const int start = (opposite + 1) % 3;
        const int end = (opposite + 2) % 3;
        const Vec3 edge = corners[end] - corners[start];
        const Vec3 from_start = offset - corners[start];
        const float length = std::max(squared_length(edge), std::numeric_limits<float>::min());
        const float share = std::clamp(glm::dot(from_start, edge), 0.0F, length) / length;
        const float squared = squared_length(from_start - edge * share);
        if (squared < best_squared) {
            best_squared = squared;
            best[opposite] = 0;
            best[start] = 1 - share;
            best[end] = share;
        }
    }
    return best;
}

} // namespace meshc
