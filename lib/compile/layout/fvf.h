#pragma once

#include "lib/compile/layout/layout.h"

namespace meshc {

/// The layout of a flexible vertex format. Throws std::invalid_argument unless the code is one that a mesh can have.
Layout layout_of_fvf(std::uint32_t code);

} // namespace meshc
