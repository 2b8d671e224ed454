#include "formats/image/dds_texels.h"

#include "formats/image/normal_map.h"
#include "formats/image/texel_formats.h"
#include "formats/pack/d3d9_rules.h"
#include "formats/support/rounding.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace meshc {
namespace {

/// Makes an image of `to_texel(row, x)`, where `row` points to the row's first byte.
template <class ToTexel>
Image decode_dds_rows(const DdsSurface& surface, const ToTexel& to_texel) {
    Image image(surface.width, surface.height);
    for (Index y = 0; y < image.height; ++y)
        for (Index x = 0; x < image.width; ++x)
            image.at(x, y) = to_texel(&surface.bytes[y * surface.pitch], std::size_t{x});
    return image;
}

Image decode_dds_masks(const DdsSurface& surface) {
    const TexelUnpacker unpacker(surface.format.masks, surface.format.signed_count);
    const std::size_t size = surface.format.bits / 8;
    return decode_dds_rows(
        surface, [&](const char* row, std::size_t x) { return unpacker.unpack(load_packed(row + x * size, size)); });
}

Image decode_dds_palette(const DdsSurface& surface) {
    const std::size_t size = surface.format.bits / 8;
    Image image = decode_dds_rows(surface, [&](const char* row, std::size_t x) {
        Texel texel;
        std::memcpy(texel.data(), &surface.palette[load_packed(row + x * size, 1) * sizeof texel], sizeof texel);
        if (size > 1)
            texel[3] = static_cast<std::uint8_t>(row[x * size + 1]);
        return texel;
    });
    if (size == 1)
        ignore_unused_alpha(image); // A PALETTEENTRY's fourth byte holds flags, unless it is used for alpha.
    return image;
}

/// From IEEE 754's binary16. NaN becomes infinity.
float widen_half_float(std::uint32_t half) {
    constexpr int fraction_bits = 10;
    constexpr int exponent_bias = 15;
    constexpr int special_exponent = 31;
    constexpr std::uint32_t leading_one = 1U << fraction_bits;
    constexpr std::uint32_t sign_bit = 0x8000;
    const auto exponent = static_cast<int>((half & ~sign_bit) >> fraction_bits);
    const std::uint32_t significand = half % leading_one + (exponent > 0 ? leading_one : 0);
    float magnitude = std::numeric_limits<float>::infinity();
    if (exponent != special_exponent)
        magnitude = std::ldexp(static_cast<float>(significand), std::max(exponent, 1) - exponent_bias - fraction_bits);
    return (half & sign_bit) != 0 ? -magnitude : magnitude;
}

/// Sets `is_clamped` if the value is more than a level outside the range from 0 to 1.
std::uint8_t float_to_level(float value, bool& is_clamped) {
    const float level = value * 255;
    if (!(level >= -1 && level <= 256))
        is_clamped = true;
    if (!(level > 0))
        return 0;
    return static_cast<std::uint8_t>(portable_round(std::min(level, 255.0F)));
}

std::uint8_t wide_channel_level(DdsCoding coding, std::uint32_t bits, bool& is_clamped) {
    switch (coding) {
    case DdsCoding::unorm16: return unsigned_level(bits, std::numeric_limits<std::uint16_t>::max());
    case DdsCoding::snorm16:
        return signed_level(static_cast<std::int16_t>(bits), std::numeric_limits<std::int16_t>::max());
    case DdsCoding::float16: return float_to_level(widen_half_float(bits), is_clamped);
    default: return float_to_level(std::bit_cast<float>(bits), is_clamped);
    }
}

DecodedImage decode_dds_wide_channels(const DdsSurface& surface) {
    const DdsCoding coding = surface.format.coding;
    const std::size_t size = coding == DdsCoding::float32 ? 4 : 2;
    const std::size_t count = surface.format.bits / 8 / size;
    bool is_clamped = false;
    DecodedImage decoded;
    decoded.image = decode_dds_rows(surface, [&](const char* row, std::size_t x) {
        Texel texel = {0, 0, 0, 255};
        for (std::size_t channel = 0; channel < count; ++channel) {
            const std::uint32_t bits = load_packed(row + (x * count + channel) * size, size);
            texel[channel] = wide_channel_level(coding, bits, is_clamped);
        }
        return texel;
    });
    if (is_clamped)
        add_caveat(decoded, "which has floating-point values outside 0 to 1; they are clamped");
    return decoded;
}

/// ITU-R BT.601, with luma from 16 to 235. The factors are in 256ths.
Texel yuv_to_texel(int y, int u, int v) {
    const auto to_level = [](int scaled) {
        return static_cast<std::uint8_t>(std::clamp((scaled + 128) / 256, 0, 255));
    };
    const int luma = 298 * (y - 16);
    const int blue_difference = u - 128;
    const int red_difference = v - 128;
    return {to_level(luma + 409 * red_difference), to_level(luma - 100 * blue_difference - 208 * red_difference),
            to_level(luma + 516 * blue_difference), 255};
}

/// Each texel has its own luma or green. The two bytes between those belong to both.
Image decode_dds_pairs(const DdsSurface& surface) {
    const DdsCoding coding = surface.format.coding;
    const bool is_yuv = coding == DdsCoding::uyvy || coding == DdsCoding::yuy2;
    const std::size_t own_start = coding == DdsCoding::uyvy || coding == DdsCoding::rgbg ? 1 : 0;
    const std::size_t shared_start = 1 - own_start;
    return decode_dds_rows(surface, [&](const char* row, std::size_t x) {
        const char* const pair = row + x / 2 * 4;
        const auto own = static_cast<std::uint8_t>(row[2 * x + own_start]);
        const auto first = static_cast<std::uint8_t>(pair[shared_start]);
        const auto second = static_cast<std::uint8_t>(pair[shared_start + 2]);
        return is_yuv ? yuv_to_texel(own, first, second) : Texel{first, own, second, 255};
    });
}

/// Each channel is decoded as the alpha of DXT5 blocks that have no colour.
Image decode_dds_channel_blocks(const DdsSurface& surface) {
    constexpr std::size_t half_block = 8;
    constexpr unsigned char sign_bit = 0x80;
    const std::size_t channel_count = surface.format.bits / 4;
    Bytes blocks(pack::chain_size(pack::TextureFormat::dxt5, surface.width, surface.height, 1), 0);
    Image image(surface.width, surface.height);
    std::fill(image.texels.begin(), image.texels.end(), Texel{0, 0, 0, 255});

    for (std::size_t channel = 0; channel < channel_count; ++channel) {
        for (std::size_t block = 0; block < blocks.size() / (2 * half_block); ++block) {
            unsigned char* const out = &blocks[block * 2 * half_block];
            std::memcpy(out, &surface.bytes[(block * channel_count + channel) * half_block], half_block);
            if (channel < surface.format.signed_count) { // Adding 128 to both endpoints keeps their order.
                out[0] ^= sign_bit;
                out[1] ^= sign_bit;
            }
        }
        const Image decoded = decode_mip(pack::TextureFormat::dxt5, surface.width, surface.height, blocks.data());
        for (std::size_t at = 0; at < image.texels.size(); ++at)
            image.texels[at][channel] = decoded.texels[at][3];
    }
    return image;
}

DecodedImage decode_dds_coding(const DdsSurface& surface) {
    if (const pack::TextureFormat blocks = block_format_of(surface.format); blocks != pack::TextureFormat::unknown) {
        const auto* const bytes = reinterpret_cast<const unsigned char*>(surface.bytes.data());
        return {.image = decode_mip(blocks, surface.width, surface.height, bytes)};
    }
    if (surface.format.has_pairs())
        return {.image = decode_dds_pairs(surface)};
    switch (surface.format.coding) {
    case DdsCoding::masks: return {.image = decode_dds_masks(surface)};
    case DdsCoding::palette: return {.image = decode_dds_palette(surface)};
    case DdsCoding::channel_blocks: return {.image = decode_dds_channel_blocks(surface)};
    default: return decode_dds_wide_channels(surface);
    }
}

Texel arrange_dds_channels(DdsChannels channels, const Texel& texel) {
    const auto [red, green, blue, alpha] = texel;
    switch (channels) {
    case DdsChannels::opaque: return {red, green, blue, 255};
    case DdsChannels::grey: return {red, red, red, alpha};
    case DdsChannels::red_green: return {red, green, 255, alpha};
    case DdsChannels::normal_xy: return complete_normal(red, green);
    case DdsChannels::normal_in_ag: return complete_normal(alpha, green);
    case DdsChannels::red_in_alpha: return {alpha, green, blue, 255};
    default: return texel;
    }
}

} // namespace

pack::TextureFormat block_format_of(const DdsFormat& format) {
    switch (format.coding) {
    case DdsCoding::dxt1: return pack::TextureFormat::dxt1;
    case DdsCoding::dxt3: return pack::dxt3_format;
    case DdsCoding::dxt5: return pack::TextureFormat::dxt5;
    default: return pack::TextureFormat::unknown;
    }
}

DecodedImage decode_dds_surface(const DdsSurface& surface) {
    DecodedImage decoded = decode_dds_coding(surface);
    const DdsChannels channels = surface.format.channels;
    if (channels == DdsChannels::premultiplied) {
        undo_premultiplied_alpha(decoded.image);
    } else if (channels != DdsChannels::plain) {
        for (Texel& texel : decoded.image.texels)
            texel = arrange_dds_channels(channels, texel);
    }
    return decoded;
}

} // namespace meshc
