#pragma once

#include "formats/scene/mesh.h"

namespace meshc {

/// Gives each corner MikkTSpace's tangent and binormal for UV set 0. The mesh must have only triangles, and must have
/// normals. Where the UVs give no direction, the result is an arbitrary orthonormal frame around the normal.
void add_tangents(Mesh& mesh);

} // namespace meshc
