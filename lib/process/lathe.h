#pragma once

#include "formats/scene/scene.h"

namespace meshc {

/// Sweeps `lines`, which use the mesh's points, a full turn about an axis of the model, and adds the faces to the mesh.
void apply_lathe(const Lathe& lathe, Mesh lines, Mesh& mesh);

} // namespace meshc
