#pragma once

#include "formats/support/diagnostics.h"
#include "lib/compile/layout/layout.h"
#include "lib/compile/levels/clip_poses.h"
#include "lib/compile/levels/levels.h"
#include "lib/compile/settings.h"
#include "lib/compile/textures/compiled_materials.h"
#include "lib/process/indexed_mesh.h"
#include "lib/process/placed_mesh.h"

namespace meshc {

/// Adds the levels of detail that the settings ask for to the meshes.
Levels generate_levels(const Settings& settings, const Layout& layout, const CompiledMaterials& materials,
                       const ClipPoses& poses, std::span<const PlacedMesh> placed, std::vector<IndexedMesh>& meshes,
                       Diagnostics& diagnostics);

} // namespace meshc
