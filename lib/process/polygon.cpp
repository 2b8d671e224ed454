#include "lib/process/polygon.h"

#include <numbers>

namespace meshc {
namespace {

/// Sums the fan of triangles round the centre, each turned to face the way that the whole does.
Vec3 many_sided_normal(const Mesh& mesh, Index face) {
    const Index first = mesh.face_starts[face], end = mesh.face_starts[face + 1];
    Vec3d center(0);
    for (Index corner = first; corner < end; ++corner)
        center += mesh.position(corner);
    center /= mesh.face_size(face);

    const Vec3d whole = area_vector(mesh, face);
    Vec3d sum(0);
    for (Index corner = first; corner < end; ++corner) {
        const Vec3d piece = area_vector(center, mesh.position(corner), mesh.position(mesh.next_corner(face, corner)));
        sum += glm::dot(piece, whole) < 0 ? -piece : piece;
    }
    return unit_or_zero(sum);
}

/// `atan2` for a sine that is not negative, to within 1e-8. The C library's is slower, and depends on the processor.
double angle_of(double sine, double cosine) {
    constexpr double pi = std::numbers::pi;
    const double small = std::min(sine, std::abs(cosine)), large = std::max(sine, std::abs(cosine));
    if (large == 0)
        return 0;
    // Turning back by 45 degrees keeps the tangent under that of 22.5, where its series is short.
    const bool is_turned = small > (std::numbers::sqrt2 - 1) * large;
    const double tangent = is_turned ? (small - large) / (small + large) : small / large;
    double series = 0;
    for (const double term : {1. / 17, 1. / 15, 1. / 13, 1. / 11, 1. / 9, 1. / 7, 1. / 5, 1. / 3, 1.})
        series = term - tangent * tangent * series;
    const double octant = tangent * series + (is_turned ? pi / 4 : 0);
    const double quadrant = sine > std::abs(cosine) ? pi / 2 - octant : octant;
    return cosine < 0 ? pi - quadrant : quadrant;
}

} // namespace

Vec3d area_vector(const Mesh& mesh, Index face) {
    const Index first = mesh.face_starts[face];
    Vec3d sum(0);
    for (Index corner = first + 2; corner < mesh.face_starts[face + 1]; ++corner)
        sum += area_vector(mesh.position(first), mesh.position(corner - 1), mesh.position(corner));
    return sum;
}

Vec3 face_normal(const Mesh& mesh, Index face) {
    const auto at = [&](Index corner) { return mesh.position(mesh.face_starts[face] + corner); };
    switch (mesh.face_size(face)) {
    case 3: return triangle_normal(at(0), at(1), at(2));
    case 4: return unit_or_zero(measure_quad(at(0), at(1), at(2), at(3)).normal_sum);
    default: return many_sided_normal(mesh, face);
    }
}

float corner_angle(const Mesh& mesh, Index face, Index corner, Vec3 normal) {
    const Vec3d here = mesh.position(corner);
    const Vec3d ahead = Vec3d(mesh.position(mesh.next_corner(face, corner))) - here;
    const Vec3d behind = Vec3d(mesh.position(mesh.previous_corner(face, corner))) - here;
    const Vec3d across = glm::cross(ahead, behind);
    const double angle = angle_of(glm::length(across), glm::dot(ahead, behind));
    const bool reflex = glm::dot(across, Vec3d(normal)) < 0 && angle > 1e-3; // A needle's side is only rounding.
    return static_cast<float>(reflex ? 2 * std::numbers::pi - angle : angle);
}

} // namespace meshc
