#pragma once

#include "formats/export/glb_file.h"
#include "formats/export/rest_holds.h"

namespace meshc {

inline constexpr HoldAllowance glb_hold_allowance = {.nodes = 2'000, .morphs = 20'000};

/// For each glTF node whose mesh has morph targets, the model's morph that each target is.
using MorphsByNode = std::map<Index, std::vector<Index>>;

/// Adds an animation for each of the model's clips. The model's nodes follow `root` in the file.
void add_glb_clips(const pack::Pack& pack, const pack::Model& model, Index root, const MorphsByNode& morphs_by_node,
                   GlbFile& file);

} // namespace meshc
