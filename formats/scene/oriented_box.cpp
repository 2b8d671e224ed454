#include "formats/scene/oriented_box.h"

namespace meshc {
namespace {

/// A unit vector at right angles to the unit vector `axis`, in its plane with `toward` if they span one.
Vec3d perpendicular_toward(Vec3d axis, Vec3d toward) {
    constexpr double min_squared_sine = 1e-14; // Below this, rounding would leave the result askew.
    Vec3d across = toward - axis * glm::dot(toward, axis);
    if (squared_length(across) <= min_squared_sine * squared_length(toward))
        across = glm::cross(axis, std::abs(axis.x) < 0.5 ? Vec3d(1, 0, 0) : Vec3d(0, 1, 0));
    return glm::normalize(across);
}

/// Along the longest edge of a sample of the triangles, across that edge's triangle, and along its normal.
glm::dmat3 axes_of_longest_edge(std::span<const Vec3> points, std::span<const Index> corners,
                                std::span<const Index> triangles) {
    constexpr std::size_t max_samples = 7;
    const std::size_t step = 1 + triangles.size() / max_samples;
    Vec3d longest_edge(0);
    Vec3d other_edge(0);
    for (std::size_t sample = step / 2; sample < triangles.size(); sample += step) {
        const std::span<const Index> triangle = corners.subspan(3 * std::size_t{triangles[sample]}, 3);
        for (std::size_t side = 0; side < 3; ++side) {
            const Vec3d start = points[triangle[side]];
            const Vec3d edge = Vec3d(points[triangle[(side + 1) % 3]]) - start;
            if (squared_length(edge) > squared_length(longest_edge)) {
                longest_edge = edge;
                other_edge = Vec3d(points[triangle[(side + 2) % 3]]) - start;
            }
        }
    }
    if (longest_edge == Vec3d(0))
        return glm::dmat3(1);
    const Vec3d along = glm::normalize(longest_edge);
    const Vec3d across = perpendicular_toward(along, other_edge);
    return {along, across, glm::cross(along, across)};
}

} // namespace

OrientedBox::OrientedBox(std::span<const Vec3> points, std::span<const Index> corners, std::span<const Index> triangles)
    : axes_(axes_of_longest_edge(points, corners, triangles)), min_(std::numeric_limits<double>::max()),
      max_(std::numeric_limits<double>::lowest()) {
    MESHC_ASSERT(!triangles.empty());
    for (const std::size_t triangle : triangles) {
        for (const Index point : corners.subspan(3 * triangle, 3)) {
            const Vec3d local = Vec3d(points[point]) * axes_;
            min_ = glm::min(min_, local);
            max_ = glm::max(max_, local);
        }
    }
    const double reach = glm::length(glm::max(glm::abs(min_), glm::abs(max_)));
    const double rounding_margin = 2 * std::numeric_limits<float>::epsilon() * reach;
    min_ -= rounding_margin;
    max_ += rounding_margin;
}

} // namespace meshc
