// What the DXT encoder and decoder share. A block covers 4 by 4 texels: two 5:6:5 colours, then a 2-bit index for each
// texel into a palette interpolated between them. DXT3 and DXT5 put 8 bytes of alpha before that.
#pragma once

#include "formats/image/packed_texel.h"

namespace meshc::dxt {

inline constexpr Index block_side = 4;
inline constexpr Index texels_per_block = block_side * block_side;

/// Row by row, from the top.
using Block = std::array<PackedTexel, texels_per_block>;

/// The last 8 bytes of a block. In DXT1 alone, endpoints that do not decrease give three colours and transparent black.
struct ColorBlock {
    std::array<std::uint16_t, 2> endpoints;
    std::uint32_t indices; ///< The first texel's is in the lowest bits.
};
static_assert(sizeof(ColorBlock) == 8);

inline constexpr unsigned color_index_bits = 2;
/// The bits of an endpoint's red, green and blue, and the lowest bit of each.
inline constexpr std::array<unsigned, 3> endpoint_bits = {5, 6, 5};
inline constexpr std::array<unsigned, 3> endpoint_shifts = {11, 5, 0};

/// The alpha of DXT5: two 8-bit endpoints, then a 3-bit index for each texel.
using AlphaBlock = std::uint64_t;
using AlphaPalette = std::array<std::uint8_t, 8>;

inline constexpr unsigned alpha_index_bits = 3;
inline constexpr unsigned first_alpha_index_bit = 16;

constexpr std::size_t bytes_per_block(pack::TextureFormat format) {
    return format == pack::TextureFormat::dxt1 ? sizeof(ColorBlock) : sizeof(AlphaBlock) + sizeof(ColorBlock);
}

/// The blocks along a side of this many texels.
constexpr Index blocks_along(Index texels) {
    return (texels + block_side - 1) / block_side;
}

/// Widens a value of 4 to 8 bits by repeating its high bits, so that the largest becomes 255.
constexpr unsigned widen_to_byte(unsigned value, unsigned bits) {
    return (value << (8 - bits)) | (value >> (2 * bits - 8));
}

/// The 5:6:5 colour of three bytes' high bits.
constexpr std::uint16_t pack_endpoint(int red, int green, int blue) {
    return static_cast<std::uint16_t>((red >> 3 << 11) | (green >> 2 << 5) | (blue >> 3));
}

/// The value `step / steps` of the way from `from` to `to`, rounded down.
constexpr std::uint8_t interpolate(unsigned from, unsigned to, unsigned step, unsigned steps) {
    return static_cast<std::uint8_t>((from * (steps - step) + to * step) / steps);
}

/// The endpoints, then six values between them. Endpoints that do not decrease give four values, then 0 and 255.
constexpr AlphaPalette alpha_palette(std::uint8_t first, std::uint8_t second) {
    AlphaPalette palette = {first, second, 0, 0, 0, 0, 0, 255};
    if (first > second) {
        for (unsigned step = 1; step < 7; ++step)
            palette[1 + step] = interpolate(first, second, step, 7);
    } else {
        for (unsigned step = 1; step < 5; ++step)
            palette[1 + step] = interpolate(first, second, step, 5);
    }
    return palette;
}

} // namespace meshc::dxt
