#pragma once

#include "lib/compile/assemble/compiled_model.h"

namespace meshc {

/// Orders the mesh's triangles, and takes its levels out as the batches and draws that the settings and their
/// profile ask for. The triangles of a blended material keep the artist's order.
std::vector<Batch> make_draws(const Settings& settings, const Layout& layout,
                              std::span<const CompiledMaterial> materials, IndexedMesh& mesh);

/// Replaces each draw of level 0 by a copy in each level from `first` to `last`, inclusive.
void repeat_in_levels(Index first, Index last, std::vector<Batch>& batches);

} // namespace meshc
