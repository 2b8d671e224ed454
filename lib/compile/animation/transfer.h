#pragma once

#include "formats/scene/scene.h"
#include "formats/support/diagnostics.h"

namespace meshc {

/// The clips of `source`, for the model's nodes and morphs. In them, each node that has a counterpart is where the
/// source has that, and each other node keeps its rest transform. A clip that would move nothing is left out, with a
/// warning. The model may gain nodes; see stretch_nodes.h. `tolerance` is `Settings::clip_tolerance`.
std::vector<Clip> transfer_clips(const Scene& source, double tolerance, Scene& model, Diagnostics& diagnostics);

} // namespace meshc
