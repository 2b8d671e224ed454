#include "lib/process/borders.h"

#include "formats/support/groups.h"
#include "lib/process/triangle_corners.h"

#include <algorithm>
#include <tuple>

namespace meshc {
namespace {

/// Two triangles on an edge lie on the same side of it if they are within about 14 degrees of each other.
constexpr float min_same_side_cosine = 0.97F;

/// A triangle on one of a point's edges.
struct EdgeTriangle {
    Index far_end;
    Index third_point;

    bool operator<(const EdgeTriangle& other) const {
        return std::tie(far_end, third_point) < std::tie(other.far_end, other.third_point);
    }
};

/// `triangles` are all those on one edge of the point.
bool is_open_edge(std::span<const Vec3> points, Index point, std::span<const EdgeTriangle> triangles) {
    const auto normal_of = [&](EdgeTriangle triangle) {
        return triangle_normal(points[point], points[triangle.far_end], points[triangle.third_point]);
    };
    const Vec3 first_normal = normal_of(triangles[0]);
    return std::all_of(triangles.begin() + 1, triangles.end(), [&](EdgeTriangle other) {
        const bool is_repeat = other.third_point == triangles[0].third_point;
        return is_repeat || glm::dot(normal_of(other), first_normal) > min_same_side_cosine;
    });
}

} // namespace

std::vector<bool> find_border_points(const WedgeSurface& surface) {
    const Array<Index> corner_points = remapped(surface.corner_wedges, surface.wedge_points);
    const Groups corners_by_point = group_by(corner_points, surface.points.size());
    std::vector<bool> is_on_border(surface.points.size());
    std::vector<EdgeTriangle> triangles;
    for (Index point = 0; point < surface.points.size(); ++point) {
        triangles.clear();
        for (const Index corner : corners_by_point[point]) {
            const Index next = corner_points[next_in_triangle(corner)];
            const Index previous = corner_points[previous_in_triangle(corner)];
            triangles.push_back({.far_end = next, .third_point = previous});
            triangles.push_back({.far_end = previous, .third_point = next});
        }
        std::sort(triangles.begin(), triangles.end());
        for (auto first = triangles.begin(), end = first; first != triangles.end(); first = end) {
            while (end != triangles.end() && end->far_end == first->far_end)
                ++end;
            if (is_open_edge(surface.points, point, {first, end}))
                is_on_border[point] = true;
        }
    }
    return is_on_border;
}

} // namespace meshc
