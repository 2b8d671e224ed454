#pragma once

#include "formats/pack/reader.h"

#include <string>

namespace meshc {

/// All that a pack means, as text that does not depend on the order of its vertices and triangles.
std::string dump(const pack::Pack& pack);

} // namespace meshc
