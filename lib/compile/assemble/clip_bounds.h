#pragma once

#include "lib/compile/assemble/compiled_model.h"

namespace meshc {

/// For each of the model's clips, a box that holds the model throughout it.
std::vector<Box> clip_boxes(const CompiledModel& model);

} // namespace meshc
