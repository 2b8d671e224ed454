#include "lib/compile/assemble/bounds.h"

#include "formats/support/system/parallel.h"

#include <bit>

namespace meshc {
namespace {

/// Past this many vertices over all uses of a mesh, each use bounds the mesh's box instead of its vertices.
constexpr std::size_t max_exact_vertices = std::size_t{1} << 24;

/// Covers the rounding of a box's size and centre to floats.
constexpr double box_radius_margin = 1.000001;

pack::Float3 stored_point(Vec3 point) {
    return std::bit_cast<pack::Float3>(point + 0.0F); // Adding 0 turns -0 into 0.
}

/// Rounds up, so that the sphere still contains everything.
float stored_radius(double radius) {
    if (radius > 0)
        return std::nextafter(static_cast<float>(radius), std::numeric_limits<float>::max());
    return 0;
}

/// The sphere has the box's centre.
pack::Bounds to_bounds(const Box& box, double radius) {
    return {.min = stored_point(box.min),
            .max = stored_point(box.max),
            .center = stored_point(box.center()),
            .radius = stored_radius(radius)};
}

pack::Bounds bounds_of_points(std::span<const Vec3> points) {
    MESHC_ASSERT(!points.empty());
    const auto range_box = [&](Index begin, Index end) { return box_of(points.subspan(begin, end - begin)); };
    Box box;
    for (const Box& part : map_ranges(points.size(), range_box))
        box.add(part);

    const Vec3d center = box.center();
    const std::vector<double> squared_radii = map_ranges(points.size(), [&](Index begin, Index end) {
        double farthest = 0;
        for (const Vec3d point : points.subspan(begin, end - begin))
            farthest = std::max(farthest, squared_length(point - center));
        return farthest;
    });
    return to_bounds(box, std::sqrt(*std::max_element(squared_radii.begin(), squared_radii.end())));
}

pack::Bounds bounds_of_moved_points(const Transform& transform, const Array<Vec3>& points) {
    if (transform == identity_transform)
        return bounds_of_points(points);
    Array<Vec3> moved = points;
    apply_transform(transform, moved);
    return bounds_of_points(moved);
}

/// Subtracts from 0, since plain negation would turn 0 into -0.
void negate_bounds_z(pack::Bounds& bounds) {
    const pack::Bounds old = bounds;
    bounds.min[2] = 0 - old.max[2];
    bounds.max[2] = 0 - old.min[2];
    bounds.center[2] = 0 - old.center[2];
}

/// The radius that a sphere at `center` needs to contain either the box or the sphere of `bounds`.
double radius_to_contain(Vec3d center, const pack::Bounds& bounds) {
    const Vec3d min = std::bit_cast<Vec3>(bounds.min);
    const Vec3d max = std::bit_cast<Vec3>(bounds.max);
    const Vec3d sphere_center = std::bit_cast<Vec3>(bounds.center);
    const double radius_for_box = glm::length(glm::max(center - min, max - center));
    const double radius_for_sphere = glm::distance(center, sphere_center) + bounds.radius;
    return std::min(radius_for_box, radius_for_sphere);
}

} // namespace

BoxCorners corners_of(const Box& box) {
    const Vec3 min = box.min;
    const Vec3 max = box.max;
    return {Vec3(min.x, min.y, min.z), Vec3(max.x, min.y, min.z), Vec3(min.x, max.y, min.z), Vec3(max.x, max.y, min.z),
            Vec3(min.x, min.y, max.z), Vec3(max.x, min.y, max.z), Vec3(min.x, max.y, max.z), Vec3(max.x, max.y, max.z)};
}

pack::Bounds bounds_of_box(const Box& box) {
    if (box.empty())
        return {};
    const double half_diagonal = glm::length(Vec3d(box.size())) / 2;
    return to_bounds(box, half_diagonal * box_radius_margin);
}

std::vector<pack::Bounds> bounds_of_uses(const CompiledMesh& mesh, std::span<const Index> vertices, bool right_handed) {
    MESHC_ASSERT(!vertices.empty());
    Array<Vec3> points = gather(mesh.vertices.positions, vertices);
    if (mesh.uses.size() > 1 && points.size() * mesh.uses.size() > max_exact_vertices) {
        const BoxCorners corners = corners_of(box_of(points));
        points.assign(corners.begin(), corners.end());
    }

    std::vector<pack::Bounds> all;
    for (const Use& use : mesh.uses) {
        pack::Bounds bounds = bounds_of_moved_points(use.transform, points);
        if (right_handed)
            negate_bounds_z(bounds);
        all.push_back(bounds);
    }
    return all;
}

pack::Bounds enclosing_bounds(std::span<const pack::Bounds> all) {
    if (all.empty())
        return {};
    Box box;
    for (const pack::Bounds& bounds : all)
        box.add(Box{std::bit_cast<Vec3>(bounds.min), std::bit_cast<Vec3>(bounds.max)});
    const Vec3d center = box.center();
    double radius = 0;
    for (const pack::Bounds& bounds : all)
        radius = std::max(radius, radius_to_contain(center, bounds));
    return to_bounds(box, radius);
}

} // namespace meshc
