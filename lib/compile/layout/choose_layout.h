#pragma once

#include "formats/support/diagnostics.h"
#include "lib/compile/layout/layout.h"
#include "lib/compile/place.h"

namespace meshc {

/// Throws std::invalid_argument unless the settings' layout is a preset, or a spec that their profile allows.
void check_layout(const Settings& settings);

bool needs_tangents(const Settings& settings);

/// How many bones a vertex of the layout can follow: 0 to 4.
Index influences_per_vertex(const Settings& settings);

/// The settings' layout for these meshes, with its grids fitted. A preset widens a type that is too coarse; a spec
/// gets a warning.
Layout choose_layout(const Settings& settings, std::span<const PlacedMesh> meshes, Diagnostics& diagnostics);

} // namespace meshc
