#pragma once

#include "lib/compile/assemble/compiled_model.h"

namespace meshc {

/// The bytes of a pack that holds these models. They share whatever they have in common.
Bytes assemble_pack(std::span<const CompiledModel> models);

} // namespace meshc
