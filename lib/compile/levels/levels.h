#pragma once

#include "formats/support/diagnostics.h"
#include "lib/compile/assemble/compiled_model.h"

namespace meshc {

/// Adds the levels of detail that the settings ask for to the meshes, and their errors to the model.
void generate_levels(const Settings& settings, std::span<const PlacedMesh> placed, std::vector<IndexedMesh>& meshes,
                     CompiledModel& model, Diagnostics& diagnostics);

} // namespace meshc
