#include "lib/process/mirror.h"

#include "formats/support/assert.h"
#include "formats/support/limits.h"
#include "lib/process/contracts.h"
#include "lib/process/edges.h"
#include "lib/process/rig_stages.h"

#include <glm/matrix.hpp>

#include <bit>

namespace meshc {
namespace {

/// A point this close to its image lies on the mirror plane. MQO documents keep four decimals.
constexpr float on_plane_distance = 0.001F;

bool reflects_axis(const Mirror& mirror, int axis) {
    const Index axis_bit = 1U << axis;
    return (mirror.axes & axis_bit) != 0;
}

/// The reflection that negates one axis of `frame`.
Transform reflection_in(const Transform& frame, int axis) {
    Transform negation = identity_transform;
    negation[axis][axis] = -1;
    return frame * negation * glm::inverse(frame);
}

/// Appends the images of the points, and returns the index of each point's image. With `share_seam`, a point on the
/// plane is its own image.
Array<Index> reflect_points(const Transform& reflection, bool share_seam, Mesh& mesh) {
    const Index point_count = count_of(mesh.points);
    Array<Index> images(point_count);
    Array<Index> source_points;
    for (Index point = 0; point < point_count; ++point) {
        const Vec3 image = transform_point(reflection, mesh.points[point]);
        if (share_seam && glm::distance(image, mesh.points[point]) <= on_plane_distance) {
            images[point] = point;
            continue;
        }
        images[point] = count_of(mesh.points);
        mesh.points.push_back(image);
        source_points.push_back(point);
    }

    Channels channels = gather(mesh.point_channels, source_points);
    apply_transform(reflection, channels);
    append_rows(mesh.point_channels, point_count, channels, source_points.size());
    return images;
}

/// The images of the faces, as a mesh without points.
Mesh reflect_faces(const Transform& reflection, const Array<Index>& images, const Mesh& mesh) {
    Mesh faces;
    faces.face_starts = mesh.face_starts;
    faces.face_materials = mesh.face_materials;
    faces.corner_points = mesh.corner_points;
    faces.corner_channels = mesh.corner_channels;
    for (Index& point : faces.corner_points)
        point = images[point];
    apply_transform(reflection, faces);
    return faces;
}

/// Faces that join each open edge to its image, as a mesh without points. Each is a quad, or a triangle if one end of
/// the edge is on the plane. Both ends must be within `max_distance` of their images.
Mesh bridge_open_edges(const Mesh& mesh, const Array<Index>& images, float max_distance) {
    const Edges edges = find_edges(mesh);
    const auto is_on_plane = [&](Index point) { return images[point] == point; };
    const auto is_in_range = [&](Index point) {
        return glm::distance(mesh.points[point], mesh.points[images[point]]) <= max_distance;
    };

    Mesh bridges;
    Array<Index> source_corners;
    const auto add_corner = [&](Index point, Index source_corner) {
        bridges.corner_points.push_back(point);
        source_corners.push_back(source_corner);
    };

    for (Index face = 0; face < mesh.face_count(); ++face) {
        for (Index corner = mesh.face_starts[face]; corner < mesh.face_starts[face + 1]; ++corner) {
            const Index edge = edges.of_corners[corner];
            const bool is_open = edge != no_index && edges.use_counts[edge] == 1;
            if (!is_open)
                continue;
            const Index next = mesh.next_corner(face, corner);
            const Index a = mesh.corner_points[corner];
            const Index b = mesh.corner_points[next];
            if (is_on_plane(a) && is_on_plane(b))
                continue;
            if (!is_in_range(a) || !is_in_range(b))
                continue;

            add_corner(a, corner);
            if (!is_on_plane(a))
                add_corner(images[a], corner);
            if (!is_on_plane(b))
                add_corner(images[b], next);
            add_corner(b, next);
            bridges.end_face(mesh.face_materials[face]);
        }
    }
    bridges.corner_channels = gather(mesh.corner_channels, source_corners);
    erase_channels(bridges.corner_channels, {ChannelKind::normal, ChannelKind::crease, ChannelKind::hard_edge});
    return bridges;
}

void mirror_in_axis(const Mirror& mirror, int axis, std::span<const Vec3> joint_positions, Mesh& mesh) {
    const Transform reflection = reflection_in(mirror.frame, axis);
    const Index first_image = count_of(mesh.points);
    const Array<Index> images = reflect_points(reflection, mirror.shares_seam, mesh);
    mirror_joints(reflection, joint_positions, first_image, mesh);

    Mesh bridges;
    if (mirror.joined)
        bridges = bridge_open_edges(mesh, images, mirror.bridge_distance);
    limits::check_corners(2.0 * mesh.corner_count() + bridges.corner_count(), "mirroring");
    append_faces(mesh, reflect_faces(reflection, images, mesh));
    append_faces(mesh, bridges);
}

} // namespace

void apply_mirror(const Mirror& mirror, std::span<const Vec3> joint_positions, Mesh& mesh) {
    MESHC_ASSERT(array_sizes_agree(mesh));
    // Each axis at least doubles the corners, so this refuses most oversized results before any work is done.
    const int axis_count = std::popcount(mirror.axes);
    limits::check_corners(std::ldexp(mesh.corner_count(), axis_count), "mirroring");

    for (int axis = 0; axis < 3; ++axis)
        if (reflects_axis(mirror, axis))
            mirror_in_axis(mirror, axis, joint_positions, mesh);
    MESHC_ASSERT(array_sizes_agree(mesh));
}

} // namespace meshc
