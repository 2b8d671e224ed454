#pragma once

#include "lib/process/indexed_mesh.h"

namespace meshc {

/// Exporters leave tiny offsets all over a mesh, so that each morph seems to change every vertex. This sets them to 0:
/// those of positions that are no more than rounding errors, and faint ones of normals away from any moved face.
void drop_morph_noise(IndexedMesh& mesh);

} // namespace meshc
