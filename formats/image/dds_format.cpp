#include "formats/image/dds_format.h"

#include <fmt/format.h>

#include <algorithm>

namespace meshc {
namespace {

constexpr ChannelMasks x8b8g8r8_masks = {0xFF, 0xFF00, 0xFF0000, 0};
constexpr ChannelMasks r5g6b5_masks = {0xF800, 0x7E0, 0x1F, 0};
constexpr ChannelMasks a4r4g4b4_masks = {0xF00, 0xF0, 0xF, 0xF000};
constexpr ChannelMasks a2b10g10r10_masks = {0x3FF, 0xFFC00, 0x3FF00000, 0xC0000000};
constexpr ChannelMasks a2r10g10b10_masks = {0x3FF00000, 0xFFC00, 0x3FF, 0xC0000000};
constexpr ChannelMasks g8r8_masks = {0xFF, 0xFF00, 0, 0};
constexpr ChannelMasks g16r16_masks = {0xFFFF, 0xFFFF0000, 0, 0};
constexpr ChannelMasks l16_masks = {0xFFFF, 0xFFFF, 0xFFFF, 0};
constexpr ChannelMasks a8_masks = {0, 0, 0, 0xFF};

constexpr DdsFormat masked_format(unsigned bits, const ChannelMasks& masks, unsigned signed_count = 0) {
    DdsFormat format{.bits = bits, .masks = masks, .signed_count = signed_count};
    if (masks[0] != 0 && masks[1] == 0 && masks[2] == 0)
        format.channels = DdsChannels::grey;
    else if (masks[0] != 0 && masks[2] == 0)
        format.channels = signed_count > 0 ? DdsChannels::normal_xy : DdsChannels::red_green;
    return format;
}

constexpr DdsFormat dds_dxt1{DdsCoding::dxt1, 4};
constexpr DdsFormat dds_dxt3{DdsCoding::dxt3, 8};
constexpr DdsFormat dds_dxt5{DdsCoding::dxt5, 8};
constexpr DdsFormat dds_bc4{DdsCoding::channel_blocks, 4, DdsChannels::grey};
constexpr DdsFormat dds_bc5{DdsCoding::channel_blocks, 8, DdsChannels::normal_xy};
constexpr DdsFormat dds_signed_bc4{DdsCoding::channel_blocks, 4, DdsChannels::grey, {}, 1};
constexpr DdsFormat dds_signed_bc5{DdsCoding::channel_blocks, 8, DdsChannels::normal_xy, {}, 2};

/// The rows cover the numbers from `first` to `last`, or only `first`.
struct NumberedDdsFormat {
    DdsFormat format;
    std::uint32_t first;
    std::uint32_t last = first;
};

constexpr auto four_cc_formats = std::to_array<NumberedDdsFormat>({
    {dds_dxt1, make_four_cc("DXT1")},
    {{DdsCoding::dxt3, 8, DdsChannels::premultiplied}, make_four_cc("DXT2")},
    {dds_dxt3, make_four_cc("DXT3")},
    {{DdsCoding::dxt5, 8, DdsChannels::premultiplied}, make_four_cc("DXT4")},
    {dds_dxt5, make_four_cc("DXT5")},
    {{DdsCoding::dxt5, 8, DdsChannels::red_in_alpha}, make_four_cc("RXGB")},
    {dds_bc4, make_four_cc("ATI1")},
    {dds_bc4, make_four_cc("BC4U")},
    {dds_signed_bc4, make_four_cc("BC4S")},
    {dds_bc5, make_four_cc("ATI2")},
    {dds_bc5, make_four_cc("A2XY")},
    {dds_bc5, make_four_cc("BC5U")},
    {dds_signed_bc5, make_four_cc("BC5S")},
    {{DdsCoding::uyvy, 16}, make_four_cc("UYVY")},
    {{DdsCoding::yuy2, 16}, make_four_cc("YUY2")},
    {{DdsCoding::rgbg, 16}, make_four_cc("RGBG")},
    {{DdsCoding::grgb, 16}, make_four_cc("GRGB")},
    {masked_format(24, r8g8b8_masks), 20},                   // R8G8B8
    {masked_format(32, a8r8g8b8_masks), 21},                 // A8R8G8B8
    {masked_format(32, r8g8b8_masks), 22},                   // X8R8G8B8
    {masked_format(16, r5g6b5_masks), 23},                   // R5G6B5
    {masked_format(16, r5g5b5_masks), 24},                   // X1R5G5B5
    {masked_format(16, a1r5g5b5_masks), 25},                 // A1R5G5B5
    {masked_format(16, a4r4g4b4_masks), 26},                 // A4R4G4B4
    {masked_format(8, a8_masks), 28},                        // A8
    {masked_format(32, a2b10g10r10_masks), 31},              // A2B10G10R10
    {masked_format(32, a8b8g8r8_masks), 32},                 // A8B8G8R8
    {masked_format(32, x8b8g8r8_masks), 33},                 // X8B8G8R8
    {masked_format(32, g16r16_masks), 34},                   // G16R16
    {masked_format(32, a2r10g10b10_masks), 35},              // A2R10G10B10
    {{DdsCoding::unorm16, 64}, 36},                          // A16B16G16R16
    {masked_format(8, l8_masks), 50},                        // L8
    {masked_format(16, a8l8_masks), 51},                     // A8L8
    {masked_format(16, g8r8_masks, 2), 60},                  // V8U8
    {masked_format(32, a8b8g8r8_masks, 4), 63},              // Q8W8V8U8
    {masked_format(32, g16r16_masks, 2), 64},                // V16U16
    {masked_format(16, l16_masks), 81},                      // L16
    {{DdsCoding::snorm16, 64}, 110},                         // Q16W16V16U16
    {{DdsCoding::float16, 16, DdsChannels::grey}, 111},      // R16F
    {{DdsCoding::float16, 32, DdsChannels::red_green}, 112}, // G16R16F
    {{DdsCoding::float16, 64}, 113},                         // A16B16G16R16F
    {{DdsCoding::float32, 32, DdsChannels::grey}, 114},      // R32F
    {{DdsCoding::float32, 64, DdsChannels::red_green}, 115}, // G32R32F
    {{DdsCoding::float32, 128}, 116},                        // A32B32G32R32F
    {masked_format(16, g8r8_masks, 2), 117},                 // CxV8U8
});

/// A range covers the TYPELESS, UNORM and SRGB forms of one layout.
constexpr auto dxgi_formats = std::to_array<NumberedDdsFormat>({
    {{DdsCoding::float32, 128}, 2},                         // R32G32B32A32_FLOAT
    {{DdsCoding::float32, 96}, 6},                          // R32G32B32_FLOAT
    {{DdsCoding::float16, 64}, 10},                         // R16G16B16A16_FLOAT
    {{DdsCoding::unorm16, 64}, 11},                         // R16G16B16A16_UNORM
    {{DdsCoding::snorm16, 64}, 13},                         // R16G16B16A16_SNORM
    {{DdsCoding::float32, 64, DdsChannels::red_green}, 16}, // R32G32_FLOAT
    {masked_format(32, a2b10g10r10_masks), 23, 24},         // R10G10B10A2
    {masked_format(32, a8b8g8r8_masks), 27, 29},            // R8G8B8A8
    {masked_format(32, a8b8g8r8_masks, 4), 31},             // R8G8B8A8_SNORM
    {{DdsCoding::float16, 32, DdsChannels::red_green}, 34}, // R16G16_FLOAT
    {masked_format(32, g16r16_masks), 35},                  // R16G16_UNORM
    {masked_format(32, g16r16_masks, 2), 37},               // R16G16_SNORM
    {{DdsCoding::float32, 32, DdsChannels::grey}, 41},      // R32_FLOAT
    {masked_format(16, g8r8_masks), 48, 49},                // R8G8
    {masked_format(16, g8r8_masks, 2), 51},                 // R8G8_SNORM
    {{DdsCoding::float16, 16, DdsChannels::grey}, 54},      // R16_FLOAT
    {masked_format(16, l16_masks), 56},                     // R16_UNORM
    {masked_format(16, l16_masks, 3), 58},                  // R16_SNORM
    {masked_format(8, l8_masks), 60, 61},                   // R8
    {masked_format(8, l8_masks, 3), 63},                    // R8_SNORM
    {masked_format(8, a8_masks), 65},                       // A8_UNORM
    {{DdsCoding::rgbg, 16}, 68},                            // R8G8_B8G8_UNORM
    {{DdsCoding::grgb, 16}, 69},                            // G8R8_G8B8_UNORM
    {dds_dxt1, 70, 72},                                     // BC1
    {dds_dxt3, 73, 75},                                     // BC2
    {dds_dxt5, 76, 78},                                     // BC3
    {dds_bc4, 79, 80},
    {dds_signed_bc4, 81},
    {dds_bc5, 82, 83},
    {dds_signed_bc5, 84},
    {masked_format(16, r5g6b5_masks), 85},       // B5G6R5_UNORM
    {masked_format(16, a1r5g5b5_masks), 86},     // B5G5R5A1_UNORM
    {masked_format(32, a8r8g8b8_masks), 87},     // B8G8R8A8_UNORM
    {masked_format(32, r8g8b8_masks), 88},       // B8G8R8X8_UNORM
    {masked_format(32, a8r8g8b8_masks), 90, 91}, // B8G8R8A8
    {masked_format(32, r8g8b8_masks), 92, 93},   // B8G8R8X8
    {{DdsCoding::yuy2, 16}, 107},                // YUY2
    {masked_format(16, a4r4g4b4_masks), 115},    // B4G4R4A4_UNORM
});

std::optional<DdsFormat> find_numbered_format(std::span<const NumberedDdsFormat> table, std::uint32_t number) {
    for (const NumberedDdsFormat& row : table)
        if (number >= row.first && number <= row.last)
            return row.format;
    return std::nullopt;
}

[[noreturn]] void reject_dds_format(std::string_view name) {
    reject_image(fmt::format("its DDS format is {}, which meshc does not read; save it as DXT1, DXT5 or PNG", name));
}

std::string describe_four_cc(std::uint32_t code) {
    const auto letters = std::bit_cast<std::array<char, 4>>(code);
    if (std::all_of(letters.begin(), letters.end(), [](char letter) { return letter >= ' ' && letter <= '~'; }))
        return fmt::format("\"{}\"", std::string_view(letters.data(), letters.size()));
    return fmt::format("D3DFORMAT {}", code);
}

std::string describe_dxgi_format(std::uint32_t number) {
    constexpr std::uint32_t first_bc6h = 94;
    constexpr std::uint32_t first_bc7 = 97;
    constexpr std::uint32_t last_bc7 = 99;
    if (number >= first_bc6h && number <= last_bc7)
        return number < first_bc7 ? "BC6H" : "BC7";
    return fmt::format("DXGI_FORMAT {}", number);
}

bool has_format_flag(const DdsHeader& header, std::uint32_t flags) {
    return (header.format_flags & flags) != 0;
}

/// Some programs write a FourCC and leave out its flag, and some set the flag with no code.
bool uses_four_cc(const DdsHeader& header) {
    return header.four_cc != 0 && (has_format_flag(header, ddpf_fourcc) || header.bits_per_texel == 0);
}

/// ATI's and NVIDIA's tools move a channel into the alpha of DXT5, where it is more exact, and say so in the header.
DdsChannels find_dxt5_swizzle(const DdsHeader& header) {
    const std::uint32_t swizzle = header.bits_per_texel;
    if (swizzle == make_four_cc("xGBR"))
        return DdsChannels::red_in_alpha;
    for (const std::string_view other : {"RxBG", "RBxG", "xRBG", "RGxB", "AGBR"})
        if (swizzle == make_four_cc(other))
            reject_dds_format(fmt::format("DXT5 with the swizzle {}", other));
    const bool is_normal_swizzle = swizzle == make_four_cc("xGxR") || swizzle == make_four_cc("A2D5");
    return is_normal_swizzle || has_format_flag(header, ddpf_normal) ? DdsChannels::normal_in_ag : DdsChannels::plain;
}

DdsFormat find_four_cc_format(const DdsHeader& header) {
    std::optional<DdsFormat> format = find_numbered_format(four_cc_formats, header.four_cc);
    if (!format)
        reject_dds_format(describe_four_cc(header.four_cc));
    if (header.four_cc == make_four_cc("DXT5"))
        format->channels = find_dxt5_swizzle(header);
    return *format;
}

DdsFormat find_luminance_format(const DdsHeader& header) {
    const std::uint32_t grey = header.masks[0];
    const bool has_alpha = has_format_flag(header, ddpf_alphapixels | ddpf_alpha);
    const ChannelMasks masks = {grey, grey, grey, has_alpha ? header.masks[3] : 0};
    if (masks == a8l8_masks && header.bits_per_texel == 8)
        return masked_format(16, masks); // D3DX accepts this bit count too.
    if (header.bits_per_texel >= 24)     // Pillow 9 states the bits and masks of its colour formats.
        return has_alpha ? masked_format(16, a8l8_masks) : masked_format(8, l8_masks);
    if (grey != 0 && are_valid_masks(masks, header.bits_per_texel))
        return masked_format(header.bits_per_texel, masks);

    // The masks are missing, or are those of another format. The size tells enough.
    if (header.bits_per_texel == 16)
        return masked_format(16, has_alpha ? a8l8_masks : l16_masks);
    return masked_format(header.bits_per_texel, header.bits_per_texel == 8 ? l8_masks : ChannelMasks{});
}

DdsFormat find_masked_format(const DdsHeader& header) {
    const unsigned bits = header.bits_per_texel;
    if (has_format_flag(header, ddpf_luminance))
        return find_luminance_format(header);
    if (has_format_flag(header, ddpf_alpha) && !has_format_flag(header, ddpf_rgb) && bits == 8)
        return masked_format(bits, a8_masks);

    ChannelMasks masks = header.masks;
    // D3DX writes the red and blue masks of the 10-bit formats the wrong way round, and other programs follow it.
    const bool is_ten_bit = std::equal(masks.begin(), masks.begin() + 3, a2b10g10r10_masks.begin()) ||
                            std::equal(masks.begin(), masks.begin() + 3, a2r10g10b10_masks.begin());
    if (is_ten_bit)
        std::swap(masks[0], masks[2]);

    const bool has_alpha = has_format_flag(header, ddpf_alphapixels | ddpf_alpha);
    if (has_format_flag(header, ddpf_bumpdudv))
        return masked_format(bits, masks, has_alpha ? 3 : 4);
    if (!has_alpha || (bits < 32 && masks[3] >> bits != 0))
        masks[3] = 0;
    if (masks == ChannelMasks{0xFFFFFFFF, 0, 0, 0} && bits == 32)
        return {DdsCoding::float32, bits, DdsChannels::grey}; // R32F is the only format with such a channel.
    return masked_format(bits, masks, has_format_flag(header, ddpf_bumpluminance) ? 2 : 0);
}

} // namespace

bool has_dx10_header(const DdsHeader& header) {
    return uses_four_cc(header) && header.four_cc == make_four_cc("DX10");
}

DdsFormat find_dds_format(const DdsHeader& header) {
    if (uses_four_cc(header))
        return find_four_cc_format(header);
    if (has_format_flag(header, ddpf_paletteindexed4))
        reject_dds_format("P4, with a 4-bit palette");
    if (has_format_flag(header, ddpf_yuv))
        reject_dds_format("YUV under masks");
    if (has_format_flag(header, ddpf_zbuffer))
        reject_dds_format("that of a depth buffer");

    const unsigned bits = header.bits_per_texel;
    if (bits != 8 && bits != 16 && bits != 24 && bits != 32)
        reject_dds_format(fmt::format("one of {} bits per texel", bits));
    if (has_format_flag(header, ddpf_paletteindexed8) && bits <= 16)
        return {DdsCoding::palette, bits};

    DdsFormat format = find_masked_format(header);
    if (format.coding == DdsCoding::masks && !are_valid_masks(format.masks, format.bits))
        reject_damaged_image("DDS", "its channel masks are not valid");
    if (has_format_flag(header, ddpf_alphapremult) && format.channels == DdsChannels::plain)
        format.channels = DdsChannels::premultiplied;
    return format;
}

DdsFormat find_dds_format(const DdsDx10Header& header) {
    std::optional<DdsFormat> format = find_numbered_format(dxgi_formats, header.dxgi_format);
    if (!format)
        reject_dds_format(describe_dxgi_format(header.dxgi_format));
    if (format->channels != DdsChannels::plain)
        return *format;

    const std::uint32_t alpha_mode = header.alpha_flags & dds_alpha_mode_mask;
    // The alpha of DXT1 is 0 or 1, and its clear texels are black, so premultiplying changes nothing.
    if (alpha_mode == dds_alpha_mode_premultiplied && format->coding != DdsCoding::dxt1)
        format->channels = DdsChannels::premultiplied;
    if (alpha_mode == dds_alpha_mode_opaque)
        format->channels = DdsChannels::opaque;
    return *format;
}

} // namespace meshc
