// The headers of a DDS file. The constants' names are those of Microsoft's DDS reference.
#pragma once

#include "formats/image/decoding.h"

namespace meshc {

constexpr std::uint32_t make_four_cc(std::string_view letters) {
    std::uint32_t code = 0;
    for (std::size_t at = 0; at < letters.size(); ++at)
        code |= std::uint32_t{static_cast<std::uint8_t>(letters[at])} << (8 * at);
    return code;
}

/// The magic number and DDS_HEADER.
struct DdsHeader {
    std::uint32_t magic = make_four_cc("DDS ");
    std::uint32_t size = 124;
    std::uint32_t flags = 0;
    std::uint32_t height = 0;
    std::uint32_t width = 0;
    std::uint32_t pitch_or_size = 0;
    std::uint32_t depth = 0;
    std::uint32_t mip_count = 0;
    std::array<std::uint32_t, 11> reserved{};
    std::uint32_t format_size = 32;
    std::uint32_t format_flags = 0;
    std::uint32_t four_cc = 0;        ///< Four letters, or the number of a D3DFORMAT.
    std::uint32_t bits_per_texel = 0; ///< With a FourCC, some tools put four letters here that name a swizzle.
    ChannelMasks masks{};
    std::array<std::uint32_t, 5> caps{};
};
static_assert(sizeof(DdsHeader) == 128);

/// DDS_HEADER_DXT10, which follows if the FourCC is "DX10".
struct DdsDx10Header {
    std::uint32_t dxgi_format = 0;
    std::uint32_t dimension = 0;
    std::uint32_t flags = 0;
    std::uint32_t array_size = 0;
    std::uint32_t alpha_flags = 0;
};

// `flags`.
inline constexpr std::uint32_t ddsd_required = 0x1007; // CAPS, HEIGHT, WIDTH and PIXELFORMAT.
inline constexpr std::uint32_t ddsd_pitch = 0x8;
inline constexpr std::uint32_t ddsd_mipmapcount = 0x20000;
inline constexpr std::uint32_t ddsd_linearsize = 0x80000;
inline constexpr std::uint32_t ddsd_depth = 0x800000;

// `format_flags`.
inline constexpr std::uint32_t ddpf_alphapixels = 0x1;
inline constexpr std::uint32_t ddpf_alpha = 0x2;
inline constexpr std::uint32_t ddpf_fourcc = 0x4;
inline constexpr std::uint32_t ddpf_paletteindexed4 = 0x8;
inline constexpr std::uint32_t ddpf_paletteindexed8 = 0x20;
inline constexpr std::uint32_t ddpf_rgb = 0x40;
inline constexpr std::uint32_t ddpf_yuv = 0x200;
inline constexpr std::uint32_t ddpf_zbuffer = 0x400;
inline constexpr std::uint32_t ddpf_alphapremult = 0x8000;
inline constexpr std::uint32_t ddpf_luminance = 0x20000;
inline constexpr std::uint32_t ddpf_bumpluminance = 0x40000;
inline constexpr std::uint32_t ddpf_bumpdudv = 0x80000;
inline constexpr std::uint32_t ddpf_normal = 0x80000000; // Of NVIDIA's tools.

// `caps[0]`.
inline constexpr std::uint32_t ddscaps_complex = 0x8;
inline constexpr std::uint32_t ddscaps_texture = 0x1000;
inline constexpr std::uint32_t ddscaps_mipmap = 0x400000;

// `caps[1]`.
inline constexpr std::uint32_t ddscaps2_cubemap = 0x200;
inline constexpr std::uint32_t ddscaps2_cubemap_allfaces = 0xFC00;
inline constexpr std::uint32_t ddscaps2_volume = 0x200000;

// `DdsDx10Header`.
inline constexpr std::uint32_t dds_resource_misc_texturecube = 0x4;
inline constexpr std::uint32_t dds_alpha_mode_mask = 0x7;
inline constexpr std::uint32_t dds_alpha_mode_premultiplied = 2;
inline constexpr std::uint32_t dds_alpha_mode_opaque = 3;

} // namespace meshc
