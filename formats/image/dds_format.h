// Works out from a DDS file's headers how its texels are stored.
#pragma once

#include "formats/image/dds_header.h"

namespace meshc {

enum class DdsCoding : std::uint8_t {
    masks,   ///< Up to 32 bits, divided by `DdsFormat::masks`.
    palette, ///< An 8-bit index, then 8 bits of alpha if the texel has 16.
    // One to four channels of one type, in the order red, green, blue, alpha.
    unorm16,
    snorm16,
    float16,
    float32,
    // Four bytes for two texels, which share their colour.
    uyvy,
    yuy2,
    rgbg,
    grgb,
    // Blocks of 4 by 4 texels.
    dxt1,
    dxt3,
    dxt5,
    channel_blocks, ///< BC4 and BC5: one or two channels, each stored like the alpha of DXT5.
};

/// What must be done to the decoded channels to make a picture.
enum class DdsChannels : std::uint8_t {
    plain,
    premultiplied,
    opaque,       ///< The fourth is not alpha.
    grey,         ///< There is only red.
    red_green,    ///< Blue is missing, and Direct3D 9 reads it as 1.
    normal_xy,    ///< X and Y of a unit vector, in red and green.
    normal_in_ag, ///< The same in alpha and green: "DXT5nm".
    red_in_alpha, ///< "RXGB".
};

struct DdsFormat {
    DdsCoding coding = DdsCoding::masks;
    unsigned bits = 0; ///< For each texel, on average.
    DdsChannels channels = DdsChannels::plain;
    ChannelMasks masks{};
    unsigned signed_count = 0; ///< How many of the first channels are signed, under masks or in channel blocks.

    bool has_blocks() const { return coding >= DdsCoding::dxt1; }
    bool has_pairs() const { return coding >= DdsCoding::uyvy && coding <= DdsCoding::grgb; }
};

bool has_dx10_header(const DdsHeader& header);

/// Of a file without a DX10 header. Throws an Error that names a format which cannot be read.
DdsFormat find_dds_format(const DdsHeader& header);

/// Throws likewise.
DdsFormat find_dds_format(const DdsDx10Header& header);

} // namespace meshc
