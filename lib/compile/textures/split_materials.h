// Gives each blend class of each material a material of its own.
#pragma once

#include "lib/compile/textures/compiled_materials.h"

namespace meshc {

/// Sets each material's blend class to the first that its blocks have, appends a copy for each other one, and
/// renumbers the blocks. `sources` are the materials that were compiled.
void split_materials(std::span<const Material> sources, CompiledMaterials& compiled, std::span<IndexedMesh> meshes);

/// Warns of each blended material whose texture's alpha was cut to one bit.
void warn_of_lost_alpha(const CompiledMaterials& compiled, Diagnostics& diagnostics);

} // namespace meshc
