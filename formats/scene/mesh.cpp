#include "formats/scene/mesh.h"

#include "formats/support/assert.h"
#include "formats/support/system/parallel.h"
#include "formats/support/trigonometry.h"

#include <algorithm>
#include <numbers>

namespace meshc {
namespace {

/// Whether every face has a material, and every corner belongs to a face.
bool has_complete_faces(const Mesh& mesh) {
    return mesh.face_starts.size() == mesh.face_materials.size() + 1 && mesh.face_starts.back() == mesh.corner_count();
}

/// Reverses the order of the rows from `begin` up to `end`.
void reverse_rows(Channel& channel, Index begin, Index end) {
    const Index swap_count = (end - begin) / 2;
    for (Index offset = 0; offset < swap_count; ++offset) {
        float* const low = channel.row(begin + offset);
        float* const high = channel.row(end - 1 - offset);
        std::swap_ranges(low, low + channel.width, high);
    }
}

} // namespace

Vec3d area_vector(const Mesh& mesh, Index face) {
    const Index first = mesh.face_starts[face];
    Vec3d sum(0);
    for (Index corner = first + 2; corner < mesh.face_starts[face + 1]; ++corner)
        sum += area_vector(mesh.position(first), mesh.position(corner - 1), mesh.position(corner));
    return sum;
}

double interior_angle(Vec3d previous, Vec3d here, Vec3d next, Vec3d normal) {
    // Between edges that are closer to parallel than this, the direction of the cross product is only rounding error.
    constexpr double min_reliable_angle = 1e-3;
    const Vec3d to_next = next - here;
    const Vec3d to_previous = previous - here;
    const Vec3d cross = glm::cross(to_next, to_previous);
    const double angle = portable_atan2(glm::length(cross), glm::dot(to_next, to_previous));
    const bool is_reflex = glm::dot(cross, normal) < 0 && angle > min_reliable_angle;
    return is_reflex ? 2 * std::numbers::pi - angle : angle;
}

Array<Index> faces_of_corners(const Mesh& mesh) {
    MESHC_ASSERT(has_complete_faces(mesh));
    Array<Index> faces(mesh.corner_count());
    parallel_for(mesh.face_count(), [&](Index face) {
        for (Index corner = mesh.face_starts[face]; corner < mesh.face_starts[face + 1]; ++corner)
            faces[corner] = face;
    });
    return faces;
}

bool lacks_normals(const Mesh& mesh) {
    const Channel* const channel = find_channel(mesh.corner_channels, ChannelKind::normal);
    if (channel == nullptr)
        return true;
    const std::span<const Vec3> normals = channel->as<Vec3>();
    return parallel_any(normals.size(), [&](Index corner) { return normals[corner] == Vec3(0); });
}

void append_faces(Mesh& mesh, const Mesh& more) {
    MESHC_ASSERT(has_complete_faces(mesh) && has_complete_faces(more));
    const Index first_corner = mesh.corner_count();
    append_rows(mesh.corner_channels, first_corner, more.corner_channels, more.corner_count());
    append(mesh.corner_points, more.corner_points);
    append(mesh.face_materials, more.face_materials);
    for (Index face = 0; face < more.face_count(); ++face)
        mesh.face_starts.push_back(first_corner + more.face_starts[face + 1]);
}

void append_mesh(Mesh& mesh, const Mesh& more) {
    const Index first_point = count_of(mesh.points);
    const Index first_corner = mesh.corner_count();
    append_rows(mesh.point_channels, first_point, more.point_channels, more.points.size());
    append(mesh.points, more.points);
    append_faces(mesh, more);
    for (Index corner = first_corner; corner < mesh.corner_count(); ++corner)
        mesh.corner_points[corner] += first_point;
}

void reverse_face(Index face, Mesh& mesh) {
    const Index first = mesh.face_starts[face];
    const Index end = mesh.face_starts[face + 1];
    std::reverse(mesh.corner_points.begin() + first + 1, mesh.corner_points.begin() + end);
    for (Channel& channel : mesh.corner_channels) {
        // The first corner stays in place, but the last edge becomes the first.
        const Index begin = is_edge_channel(channel.kind) ? first : first + 1;
        reverse_rows(channel, begin, end);
    }
}

void reverse_faces(Mesh& mesh) {
    MESHC_ASSERT(has_complete_faces(mesh));
    parallel_for(mesh.face_count(), [&](Index face) { reverse_face(face, mesh); });
}

void apply_transform(const Transform& transform, Mesh& mesh) {
    if (transform == identity_transform)
        return;
    apply_transform(transform, mesh.points);
    apply_transform(transform, mesh.point_channels);
    apply_transform(transform, mesh.corner_channels);
    if (is_mirroring(transform))
        reverse_faces(mesh);
}

} // namespace meshc
