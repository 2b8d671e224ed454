#pragma once

#include "lib/compile/assemble/compiled_model.h"

namespace meshc {

/// For each of the model's clips, a model-space box that contains the model throughout the clip.
std::vector<Box> clip_boxes(const CompiledModel& model);

} // namespace meshc
