#pragma once

#include "formats/scene/mesh.h"

namespace meshc {

/// Returns three corner indices per triangle, in the order of the faces. A polygon of n corners gives n - 2 triangles.
/// The faces must all be polygons.
Array<Index> triangulate(const Mesh& mesh);

/// Where the face's triangles start in the result of `triangulate`. For `mesh.face_count()`, it is their total number.
inline Index first_triangle(const Mesh& mesh, Index face) {
    return mesh.face_starts[face] - 2 * face;
}

/// Replaces the mesh's faces with one for each of `triangles`, which is the result of `triangulate`.
void split_into_triangles(std::span<const Index> triangles, Mesh& mesh);

} // namespace meshc
