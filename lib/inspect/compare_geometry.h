#pragma once

#include "formats/packing/decode.h"

#include <string>
#include <vector>

namespace meshc {

/// How two sets of primitives of one kind differ, whatever their order: a line for each attribute that is off by
/// more than `tolerance`, or one for the counts.
std::vector<std::string> compare_geometry(pack::DecodedPart a, pack::DecodedPart b, float tolerance);

} // namespace meshc
