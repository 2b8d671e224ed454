// Chooses the endpoints and indices of many colour blocks at once.
#pragma once

#include "formats/image/dxt_block.h"

namespace meshc::dxt {

/// The blocks that are fitted together. Each has a lane, and no lane's result depends on another's.
inline constexpr Index lane_count = 32;

template <class T>
using Lanes = std::array<T, lane_count>;

/// By texel, then by lane. A texel whose alpha is 0 is left out of the fit; each lane must have another.
using BlockBatch = std::array<Lanes<PackedTexel>, texels_per_block>;

/// A block's colours as evenly spaced steps along a line.
struct ColorLine {
    std::uint16_t first; ///< The 5:6:5 colour of step 0.
    std::uint16_t last;
    std::uint32_t steps; ///< Two bits for each texel, the first lowest. A texel that was left out has 0.
};

/// The endpoints are `steps` apart: 3 for a palette of four colours, and 2 for one of three.
Lanes<ColorLine> fit_color_lines(const BlockBatch& batch, unsigned steps);

} // namespace meshc::dxt
