#pragma once

#include "formats/scene/scene.h"
#include "formats/support/diagnostics.h"
#include "lib/compile/layout/layout.h"
#include "lib/process/placed_mesh.h"

namespace meshc {

/// Drops the materials that no face uses, merges equal ones, and renumbers the rest. The first `pinned_count` stay
/// whatever their use. A material keeps `vertex_colors` only if a mesh that uses it has colours.
void keep_used_materials(Index pinned_count, std::vector<Material>& materials, std::vector<PlacedMesh>& meshes);

/// Warns where the layout leaves out the colours or UVs that a material shows, and clears `vertex_colors` there.
void fit_materials_to_layout(const Layout& layout, std::vector<Material>& materials, Diagnostics& diagnostics);

} // namespace meshc
