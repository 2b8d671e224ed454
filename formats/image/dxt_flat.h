// The best endpoints for a block of one colour. A colour between two endpoints is more precise than 5:6:5.
#pragma once

#include "formats/image/dxt_block.h"

namespace meshc::dxt {

/// One channel's endpoints as the bytes that they decode to, and the byte that lies one step from the first.
struct FlatEndpoints {
    std::uint8_t first;
    std::uint8_t second;
    std::uint8_t value;
};

/// By channel, then by the byte that is wanted.
using FlatTable = std::array<std::array<FlatEndpoints, 256>, 3>;

/// For a palette whose endpoints are 2 or 3 steps apart.
const FlatTable& flat_table(unsigned steps);

} // namespace meshc::dxt
