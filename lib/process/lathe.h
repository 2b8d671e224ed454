#pragma once

#include "formats/scene/scene.h"

namespace meshc {

/// Revolves `lines` through a full circle about an axis of the model, and adds the resulting faces to the mesh.
/// Every face of `lines` must have two corners, which index the mesh's points.
void apply_lathe(const Lathe& lathe, Mesh lines, Mesh& mesh);

} // namespace meshc
