// The attributes of a model's surface, as the simplifier compares them.
#pragma once

#include "lib/compile/levels/model_surface.h"

namespace meshc {

void fill_wedge_values(std::span<const IndexedMesh> meshes, ModelSurface& model);

/// Wedges are in one island if a triangle joins them, or if they differ only in their normals. The surface needs its
/// points and values.
void find_islands(ModelSurface& model);

} // namespace meshc
