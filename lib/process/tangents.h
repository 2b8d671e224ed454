#pragma once

#include "formats/scene/mesh.h"

namespace meshc {

/// The same surface with a face for each of `triangles`, which is what `triangulate` gave.
void split_into_triangles(std::span<const Index> triangles, Mesh& mesh);

/// Gives each corner of a mesh of triangles, which must have normals, MikkTSpace's tangent and binormal for UV set 0.
/// Where the UVs give no direction, it is any unit frame round the normal.
void add_tangents(Mesh& mesh);

} // namespace meshc
