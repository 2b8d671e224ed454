#include "lib/process/mirror.h"

#include "formats/support/limits.h"
#include "lib/process/edges.h"
#include "lib/process/rig_stages.h"

#include <glm/matrix.hpp>

#include <bit>

namespace meshc {
namespace {

/// A point this close to its image lies on the plane. Documents keep four decimals.
constexpr float on_plane_distance = 0.001F;

Transform reflection_in(const Transform& frame, int axis) {
    Transform negation = identity_transform;
    negation[axis][axis] = -1;
    return frame * negation * glm::inverse(frame);
}

/// Adds the images of the points, and gives each point's. With `share`, a point on the plane is its own.
Array<Index> reflect_points(const Transform& reflection, bool share, Mesh& mesh) {
    Array<Index> images(mesh.points.size()), originals;
    for (Index point = 0; point < images.size(); ++point) {
        const Vec3 image = transform_point(reflection, mesh.points[point]);
        if (share && glm::distance(image, mesh.points[point]) <= on_plane_distance) {
            images[point] = point;
            continue;
        }
        images[point] = count_of(mesh.points);
        mesh.points.push_back(image);
        originals.push_back(point);
    }
    Channels channels = gather(mesh.point_channels, originals);
    apply_transform(reflection, channels);
    append_rows(mesh.point_channels, images.size(), channels, originals.size());
    return images;
}

Mesh reflect_faces(const Transform& reflection, const Array<Index>& images, const Mesh& mesh) {
    Mesh faces{{}, {}, mesh.face_starts, mesh.face_materials, mesh.corner_points, mesh.corner_channels};
    for (Index& point : faces.corner_points)
        point = images[point];
    apply_transform(reflection, faces);
    return faces;
}

/// A quad from each open edge to its image: a triangle where one end is on the plane, and nothing where both are.
Mesh bridge_open_edges(const Mesh& mesh, const Array<Index>& images, float bridge_distance) {
    const Edges edges = find_edges(mesh);
    const auto near = [&](Index point) {
        return glm::distance(mesh.points[point], mesh.points[images[point]]) <= bridge_distance;
    };
    Mesh bridges;
    Array<Index> source_corners;
    const auto add_corner = [&](Index point, Index source) {
        bridges.corner_points.push_back(point);
        source_corners.push_back(source);
    };

    for (Index face = 0; face < mesh.face_count(); ++face) {
        for (Index corner = mesh.face_starts[face]; corner < mesh.face_starts[face + 1]; ++corner) {
            const Index edge = edges.of_corners[corner], next = mesh.next_corner(face, corner);
            const Index a = mesh.corner_points[corner], b = mesh.corner_points[next];
            if (edge == no_index || edges.use_counts[edge] != 1 || (images[a] == a && images[b] == b) || !near(a) ||
                !near(b))
                continue;
            add_corner(a, corner);
            if (images[a] != a)
                add_corner(images[a], corner);
            if (images[b] != b)
                add_corner(images[b], next);
            add_corner(b, next);
            bridges.end_face(mesh.face_materials[face]);
        }
    }
    bridges.corner_channels = gather(mesh.corner_channels, source_corners);
    erase_channels(bridges.corner_channels, {ChannelKind::normal, ChannelKind::crease, ChannelKind::hard_edge});
    return bridges;
}

} // namespace

void apply_mirror(const Mirror& mirror, std::span<const Vec3> joint_places, Mesh& mesh) {
    limits::check_corners(std::ldexp(mesh.corner_count(), std::popcount(mirror.axes)), "mirroring");
    for (int axis = 0; axis < 3; ++axis) {
        if ((mirror.axes >> axis & 1) == 0)
            continue;
        const Transform reflection = reflection_in(mirror.frame, axis);
        const Array<Index> images = reflect_points(reflection, mirror.shares_seam, mesh);
        mirror_joints(reflection, joint_places, count_of(images), mesh);
        const Mesh bridges = mirror.joined ? bridge_open_edges(mesh, images, mirror.bridge_distance) : Mesh{};
        limits::check_corners(2.0 * mesh.corner_count() + bridges.corner_count(), "mirroring");
        append_faces(mesh, reflect_faces(reflection, images, mesh));
        append_faces(mesh, bridges);
    }
}

} // namespace meshc
