#pragma once

#include "formats/scene/mesh.h"

namespace meshc {

/// Three corner numbers a triangle. A polygon of n corners gives n - 2, in the order of the faces, so those of
/// face f start at `first_triangle(mesh, f)`. The faces must all be polygons.
Array<Index> triangulate(const Mesh& mesh);

inline Index first_triangle(const Mesh& mesh, Index face) {
    return mesh.face_starts[face] - 2 * face;
}

} // namespace meshc
