#include "lib/compile/assemble/bounds.h"

#include <bit>
#include <tuple>

namespace meshc {
namespace {

/// Past this many vertices over all uses of a mesh, each use bounds the mesh's box in place of its vertices.
constexpr std::size_t most_exact_vertices = 1 << 24;

pack::Bounds to_bounds(const Box& box, double radius) {
    const auto stored = [](Vec3 point) { return std::bit_cast<pack::Float3>(point + 0.0F); };
    const float rounded_up = std::nextafter(static_cast<float>(radius), std::numeric_limits<float>::max());
    return {stored(box.min), stored(box.max), stored(box.center()), radius > 0 ? rounded_up : 0};
}

pack::Bounds bounds_of(std::span<const Vec3> points) {
    const Box box = box_of(points);
    const Vec3d center = box.center();
    double farthest = 0;
    for (const Vec3d point : points)
        farthest = std::max(farthest, squared_length(point - center));
    return to_bounds(box, std::sqrt(farthest));
}

} // namespace

Array<Vec3> corners_of(const Box& box) {
    Array<Vec3> corners;
    for (int corner = 0; corner < 8; ++corner)
        corners.push_back(glm::mix(box.min, box.max, glm::bvec3(corner & 1, corner & 2, corner & 4)));
    return corners;
}

pack::Bounds bounds_of(const Box& box) {
    return box.empty() ? pack::Bounds{} : to_bounds(box, glm::length(Vec3d(box.size())) / 2 * 1.000001);
}

std::vector<pack::Bounds> bounds_of(const CompiledMesh& mesh, std::span<const Index> vertices,
                                    std::uint32_t conventions) {
    Array<Vec3> points = gather(mesh.vertices.positions, vertices);
    if (mesh.uses.size() > 1 && points.size() * mesh.uses.size() > most_exact_vertices)
        points = corners_of(box_of(points));

    std::vector<pack::Bounds> bounds;
    for (const Use& use : mesh.uses) {
        if (use.transform == identity_transform) {
            bounds.push_back(bounds_of(points));
            continue;
        }
        Array<Vec3> placed = points;
        apply_transform(use.transform, placed);
        bounds.push_back(bounds_of(placed));
    }
    if ((conventions & pack::Model::right_handed) != 0)
        for (pack::Bounds& each : bounds)
            std::tie(each.min[2], each.max[2], each.center[2]) =
                std::tuple(0 - each.max[2], 0 - each.min[2], 0 - each.center[2]);
    return bounds;
}

pack::Bounds enclose(std::span<const pack::Bounds> all) {
    if (all.empty())
        return {};
    Box box;
    for (const pack::Bounds& bounds : all)
        box.add(Box{std::bit_cast<Vec3>(bounds.min), std::bit_cast<Vec3>(bounds.max)});
    const Vec3d center = box.center();
    double radius = 0;
    for (const pack::Bounds& bounds : all) {
        const Vec3d min = std::bit_cast<Vec3>(bounds.min), max = std::bit_cast<Vec3>(bounds.max);
        const double past_box = glm::length(glm::max(center - min, max - center));
        const double past_sphere = glm::distance(center, Vec3d(std::bit_cast<Vec3>(bounds.center))) + bounds.radius;
        radius = std::max(radius, std::min(past_box, past_sphere));
    }
    return to_bounds(box, radius);
}

} // namespace meshc
