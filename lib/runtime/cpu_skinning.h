// Morphs and skins a part on the CPU, where the shader cannot.
#pragma once

#include "lib/runtime/character.h"

namespace meshc::runtime::detail {

Status draw_skinned_on_cpu(PartRenderer& renderer, const PartDraw& draw, const Deformation& deformation);

/// Adds up the part's sparse morphs, each times its weight, into a dense stream that lasts until the next call.
Status sum_sparse_morphs(PartRenderer& renderer, const PartDraw& draw, const std::vector<float>& morph_weights,
                         BoundStream& stream);

} // namespace meshc::runtime::detail
