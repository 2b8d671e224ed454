#pragma once

#include "formats/image/dxt_block.h"

namespace meshc::dxt {

/// A block in which every texel has the alpha `first`.
constexpr AlphaBlock alpha_endpoints(std::uint8_t first, std::uint8_t second) {
    return AlphaBlock{first} | (AlphaBlock{second} << 8);
}

/// The alpha half of a DXT5 block. Alphas of 0 and 255 stay exact.
AlphaBlock encode_alpha(const Block& block);

} // namespace meshc::dxt
