#pragma once

#include "lib/process/indexed_mesh.h"

namespace meshc {

/// Exporters leave tiny offsets all over a mesh, so that each morph seems to change every vertex. Away from the faces
/// that a morph really moves, this sets such offsets of positions and of normals to 0.
void drop_morph_noise(IndexedMesh& mesh);

} // namespace meshc
