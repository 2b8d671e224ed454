#include "formats/image/dds.h"

#include "formats/image/texel_formats.h"
#include "formats/pack/d3d9_rules.h"
#include "formats/support/diagnostics.h"
#include "formats/support/system/files.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace meshc {
namespace {

using pack::dxt3_format;
using pack::TextureFormat;

/// The magic number and DDS_HEADER.
struct Header {
    std::array<char, 4> magic{'D', 'D', 'S', ' '};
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
    TextureFormat four_cc = TextureFormat::unknown;
    std::uint32_t bits = 0;
    std::array<std::uint32_t, 4> masks{};
    std::array<std::uint32_t, 5> caps{};
};
static_assert(sizeof(Header) == 128);

constexpr std::uint32_t has_alpha = 0x1, is_alpha = 0x2, has_four_cc = 0x4, has_rgb = 0x40, has_luminance = 0x20000;
constexpr std::array<std::uint32_t, 4> bgra_masks = {0xFF0000, 0xFF00, 0xFF, 0xFF000000};
constexpr auto dx10_four_cc = static_cast<TextureFormat>(0x30315844);

/// Gives the first `size` bytes, and moves past them.
const unsigned char* take(std::string_view& rest, std::size_t size) {
    if (rest.size() < size)
        throw Error("bad-image", "it was cut short");
    return reinterpret_cast<const unsigned char*>(std::exchange(rest, rest.substr(size)).data());
}

/// Restates the DXGI formats that have an older name. Each has a typeless, a plain and an sRGB number.
void read_dx10_header(std::string_view& rest, Header& header) {
    std::uint32_t dxgi = 0;
    std::memcpy(&dxgi, take(rest, 20), sizeof dxgi);
    const bool is_rgba = dxgi >= 27 && dxgi <= 29, is_bgra = dxgi == 87 || dxgi == 90 || dxgi == 91;
    if (dxgi >= 70 && dxgi <= 78) {
        header.four_cc = dxgi <= 72 ? TextureFormat::dxt1 : dxgi <= 75 ? dxt3_format : TextureFormat::dxt5;
    } else if (is_rgba || is_bgra) {
        header.format_flags = has_rgb | has_alpha;
        header.bits = 32;
        header.masks = bgra_masks;
        std::swap(header.masks[0], header.masks[is_rgba ? 2 : 0]);
    }
}

Image decode_masked(Header header, std::string_view rest) {
    if ((header.format_flags & (has_alpha | is_alpha)) == 0)
        header.masks[3] = 0;
    if ((header.format_flags & has_luminance) != 0)
        header.masks[1] = header.masks[2] = header.masks[0];
    const std::size_t size = header.bits / 8;
    const unsigned char* bytes = take(rest, size * header.width * header.height);
    Image image(header.width, header.height);
    for (Texel& texel : image.texels) {
        std::uint32_t packed = 0;
        std::memcpy(&packed, std::exchange(bytes, bytes + size), size);
        for (std::size_t component = 0; component < 4; ++component) {
            const std::uint64_t mask = header.masks[component];
            texel[component] = static_cast<std::uint8_t>(mask != 0        ? ((packed & mask) * 255 + mask / 2) / mask
                                                         : component == 3 ? 255
                                                                          : 0);
        }
    }
    return image;
}

} // namespace

DecodedImage decode_dds(std::string_view file) {
    Header header;
    std::memcpy(&header, take(file, sizeof header), sizeof header);
    check_image_size(header.width, header.height);
    if ((header.format_flags & has_four_cc) != 0 && header.four_cc == dx10_four_cc)
        read_dx10_header(file, header);
    if ((header.format_flags & has_four_cc) == 0 && header.bits % 8 == 0 && header.bits >= 8 && header.bits <= 32)
        return {decode_masked(header, file)};

    const TextureFormat format = header.four_cc;
    if (format != TextureFormat::dxt1 && format != dxt3_format && format != TextureFormat::dxt5)
        throw Error("bad-image", "its DDS format is not DXT1, DXT3, DXT5 or plain colour; save it as one of those");
    MipChain chain{format, header.width, header.height, 1};
    const auto most_mips = std::min<Index>(header.mip_count, std::bit_width(std::max(header.width, header.height)));
    while (chain.mip_count < most_mips && header.depth <= 1 &&
           chain_size(format, chain.width, chain.height, chain.mip_count + 1) <= file.size())
        ++chain.mip_count;
    const std::size_t size = chain_size(format, chain.width, chain.height, chain.mip_count);
    const unsigned char* const bytes = take(file, size);
    chain.bytes.assign(bytes, bytes + size);
    return {decode_mip(format, chain.width, chain.height, bytes), std::move(chain)};
}

std::string encode_dds(const MipChain& chain) {
    constexpr std::uint32_t basic_flags = 0x1007, has_mips = 0x20000, has_size = 0x80000, has_pitch = 0x8;
    Header header{.height = chain.height, .width = chain.width, .mip_count = chain.mip_count};
    header.caps[0] = chain.mip_count > 1 ? 0x401008 : 0x1000;
    if (chain.format == TextureFormat::dxt1 || chain.format == TextureFormat::dxt5) {
        header.flags = basic_flags | has_mips | has_size;
        header.pitch_or_size = static_cast<std::uint32_t>(chain_size(chain.format, chain.width, chain.height, 1));
        header.format_flags = has_four_cc;
        header.four_cc = chain.format;
    } else {
        const bool opaque = chain.format == TextureFormat::x8r8g8b8;
        header.flags = basic_flags | has_mips | has_pitch;
        header.pitch_or_size = 4 * chain.width;
        header.format_flags = opaque ? has_rgb : has_rgb | has_alpha;
        header.bits = 32;
        std::copy_n(bgra_masks.begin(), opaque ? 3 : 4, header.masks.begin());
    }
    return std::string(reinterpret_cast<const char*>(&header), sizeof header).append(as_text(chain.bytes));
}

} // namespace meshc
