// Morphs and skins a part on the CPU, where the shader cannot.
#pragma once

#include "lib/runtime/character.h"

namespace meshc::runtime::detail {

Status draw_skinned_on_cpu(PartRenderer& renderer, const PartDraw& draw, const Deformation& deformation);

} // namespace meshc::runtime::detail
