#pragma once

#include "formats/support/diagnostics.h"
#include "formats/support/system/side_files.h"
#include "lib/compile/assemble/compiled_model.h"

namespace meshc {

/// Finds and encodes the materials' images into `textures`, and settles how each material is blended. An image that
/// is missing or damaged is a warning; one past the limit is an Error.
std::vector<CompiledMaterial> compile_materials(const Scene& scene, const Settings& settings, SideFiles& side_files,
                                                std::vector<CompiledTexture>& textures, Diagnostics& diagnostics);

} // namespace meshc
