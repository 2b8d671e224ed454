// A texel as one integer, for the loops that compare, copy or vectorise whole texels.
#pragma once

#include "formats/image/image.h"

#include <bit>
#include <cstring>

namespace meshc {

/// Red is in the lowest byte, and alpha in the highest.
using PackedTexel = std::uint32_t;
static_assert(std::endian::native == std::endian::little && sizeof(PackedTexel) == sizeof(Texel));

inline constexpr PackedTexel packed_color_mask = 0x00FFFFFF;
inline constexpr PackedTexel packed_alpha_mask = 0xFF000000;

inline PackedTexel load_texel(const Texel& texel) {
    PackedTexel packed = 0;
    std::memcpy(&packed, &texel, sizeof packed);
    return packed;
}

inline void store_texel(PackedTexel packed, Texel& texel) {
    std::memcpy(&texel, &packed, sizeof packed);
}

/// Each value must be below 256.
constexpr PackedTexel pack_texel(unsigned red, unsigned green, unsigned blue, unsigned alpha) {
    return red | (green << 8) | (blue << 16) | (alpha << 24);
}

/// Channels 0 to 3 are red, green, blue and alpha.
constexpr unsigned texel_channel(PackedTexel texel, unsigned channel) {
    return (texel >> (8 * channel)) & 0xFF;
}

constexpr unsigned texel_alpha(PackedTexel texel) {
    return texel >> 24;
}

} // namespace meshc
