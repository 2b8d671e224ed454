#pragma once

#include "formats/scene/channel.h"

#include <algorithm>

namespace meshc {

/// Polygons over shared points, as the artist made them. A face of two corners is a line, and of one a point.
/// The space is Direct3D's: left-handed, with front faces clockwise, so that `triangle_normal` points outward.
struct Mesh {
    Array<Vec3> points;
    Channels point_channels;

    Array<Index> face_starts{0}; ///< Face f has the corners from face_starts[f] up to face_starts[f + 1].
    Array<Index> face_materials;

    Array<Index> corner_points;
    Channels corner_channels;

    Index face_count() const { return count_of(face_materials); }
    Index corner_count() const { return count_of(corner_points); }
    Index face_size(Index face) const { return face_starts[face + 1] - face_starts[face]; }
    Vec3 position(Index corner) const { return points[corner_points[corner]]; }

    /// 3 for polygons, 2 for lines and 1 for points. The mesh must have only one of these kinds.
    Index corners_per_primitive() const { return face_count() == 0 ? 3 : std::min<Index>(face_size(0), 3); }

    Index next_corner(Index face, Index corner) const {
        const bool is_last = corner + 1 == face_starts[face + 1];
        return is_last ? face_starts[face] : corner + 1;
    }

    Index previous_corner(Index face, Index corner) const {
        const bool is_first = corner == face_starts[face];
        return is_first ? face_starts[face + 1] - 1 : corner - 1;
    }

    /// Makes a face of the corners added since the last one.
    void end_face(Index material) {
        face_starts.push_back(corner_count());
        face_materials.push_back(material);
    }
};

/// The polygon's normal, with a length of twice its area.
Vec3d area_vector(const Mesh& mesh, Index face);

/// The interior angle, in radians, at the corner `here` of a polygon with this normal. It is over pi at a reflex
/// corner.
double interior_angle(Vec3d previous, Vec3d here, Vec3d next, Vec3d normal);

/// The face that each corner belongs to.
Array<Index> faces_of_corners(const Mesh& mesh);

/// Gives each corner of the first faces its face's value, in set 0 of a channel whose rows are `Row`. Adds the channel
/// if the mesh lacks it, unless there are no values.
template <class Row, class Value>
void add_face_values(ChannelKind kind, const Array<Value>& values, Mesh& mesh) {
    if (values.empty())
        return;
    const std::span<Row> rows = ensure_channel(mesh.corner_channels, kind, 0, mesh.corner_count()).as<Row>();
    for (Index face = 0; face < values.size(); ++face)
        std::fill_n(rows.begin() + mesh.face_starts[face], mesh.face_size(face), Row(values[face]));
}

/// Whether any corner has a normal still to be computed.
bool lacks_normals(const Mesh& mesh);

/// Adds the faces of `more`, which use the points that `mesh` already has.
void append_faces(Mesh& mesh, const Mesh& more);

/// Adds the points and faces of `more`.
void append_mesh(Mesh& mesh, const Mesh& more);

/// Reverses the winding of a face, which keeps its first corner.
void reverse_face(Index face, Mesh& mesh);

/// The same for every face.
void reverse_faces(Mesh& mesh);

/// Transforms the mesh. Under a mirroring transform, faces still face outward.
void apply_transform(const Transform& transform, Mesh& mesh);

} // namespace meshc
