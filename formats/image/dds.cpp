#include "formats/image/dds.h"

#include "formats/image/texel_formats.h"
#include "formats/pack/d3d9_rules.h"
#include "formats/support/assert.h"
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
struct DdsHeader {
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
    std::uint32_t bits_per_texel = 0;
    std::array<std::uint32_t, 4> masks{}; ///< Red, green, blue and alpha.
    std::array<std::uint32_t, 5> caps{};
};
static_assert(sizeof(DdsHeader) == 128);

// `flags`. The names are those of the DDS reference.
constexpr std::uint32_t ddsd_required = 0x1007; // CAPS, HEIGHT, WIDTH and PIXELFORMAT.
constexpr std::uint32_t ddsd_pitch = 0x8;
constexpr std::uint32_t ddsd_mipmapcount = 0x20000;
constexpr std::uint32_t ddsd_linearsize = 0x80000;

// `format_flags`.
constexpr std::uint32_t ddpf_alphapixels = 0x1;
constexpr std::uint32_t ddpf_alpha = 0x2;
constexpr std::uint32_t ddpf_fourcc = 0x4;
constexpr std::uint32_t ddpf_rgb = 0x40;
constexpr std::uint32_t ddpf_luminance = 0x20000;

// `caps[0]`.
constexpr std::uint32_t ddscaps_complex = 0x8;
constexpr std::uint32_t ddscaps_texture = 0x1000;
constexpr std::uint32_t ddscaps_mipmap = 0x400000;

constexpr std::array<std::uint32_t, 4> rgba_masks = {0xFF, 0xFF00, 0xFF0000, 0xFF000000};
constexpr std::array<std::uint32_t, 4> bgra_masks = {0xFF0000, 0xFF00, 0xFF, 0xFF000000};

/// "DX10": a DDS_HEADER_DXT10 follows the header, and starts with a DXGI_FORMAT.
constexpr auto dx10_four_cc = static_cast<TextureFormat>(0x30315844);
constexpr std::size_t dx10_header_size = 20;

/// The three DXGI_FORMAT values that share one layout of texels.
struct DxgiFamily {
    std::uint32_t typeless;
    std::uint32_t unorm;
    std::uint32_t srgb;

    bool contains(std::uint32_t format) const { return format == typeless || format == unorm || format == srgb; }
};

constexpr DxgiFamily dxgi_r8g8b8a8{.typeless = 27, .unorm = 28, .srgb = 29};
constexpr DxgiFamily dxgi_b8g8r8a8{.typeless = 90, .unorm = 87, .srgb = 91};
constexpr DxgiFamily dxgi_bc1{.typeless = 70, .unorm = 71, .srgb = 72};
constexpr DxgiFamily dxgi_bc2{.typeless = 73, .unorm = 74, .srgb = 75};
constexpr DxgiFamily dxgi_bc3{.typeless = 76, .unorm = 77, .srgb = 78};

bool has_four_cc(const DdsHeader& header) {
    return (header.format_flags & ddpf_fourcc) != 0;
}

/// Returns the first `size` bytes of `rest`, and removes them from it.
const unsigned char* take_bytes(std::string_view& rest, std::size_t size) {
    if (rest.size() < size)
        throw Error("bad-image", "it was cut short");
    const auto* bytes = reinterpret_cast<const unsigned char*>(rest.data());
    rest.remove_prefix(size);
    return bytes;
}

void set_32_bit_format(const std::array<std::uint32_t, 4>& masks, DdsHeader& header) {
    header.format_flags = ddpf_rgb | ddpf_alphapixels;
    header.bits_per_texel = 32;
    header.masks = masks;
}

/// If the DXGI format has a Direct3D 9 equivalent, rewrites `header` to describe that.
void read_dx10_header(std::string_view& rest, DdsHeader& header) {
    std::uint32_t format = 0;
    std::memcpy(&format, take_bytes(rest, dx10_header_size), sizeof format);
    if (dxgi_bc1.contains(format))
        header.four_cc = TextureFormat::dxt1;
    else if (dxgi_bc2.contains(format))
        header.four_cc = dxt3_format;
    else if (dxgi_bc3.contains(format))
        header.four_cc = TextureFormat::dxt5;
    else if (dxgi_r8g8b8a8.contains(format))
        set_32_bit_format(rgba_masks, header);
    else if (dxgi_b8g8r8a8.contains(format))
        set_32_bit_format(bgra_masks, header);
}

/// The masks of red, green, blue and alpha. That of a channel which the file lacks is 0.
std::array<std::uint32_t, 4> channel_masks(const DdsHeader& header) {
    std::array<std::uint32_t, 4> masks = header.masks;
    if ((header.format_flags & (ddpf_alphapixels | ddpf_alpha)) == 0)
        masks[3] = 0;
    if ((header.format_flags & ddpf_luminance) != 0) {
        masks[1] = masks[0];
        masks[2] = masks[0];
    }
    return masks;
}

/// Scales the bits under a mask, which is not 0, to the nearest value from 0 to 255.
std::uint8_t extract_channel(std::uint32_t packed, std::uint64_t mask) {
    return static_cast<std::uint8_t>(((packed & mask) * 255 + mask / 2) / mask);
}

Image decode_uncompressed(const DdsHeader& header, std::string_view rest) {
    const std::array<std::uint32_t, 4> masks = channel_masks(header);
    const std::size_t bytes_per_texel = header.bits_per_texel / 8;
    MESHC_ASSERT(bytes_per_texel <= sizeof(std::uint32_t));
    const unsigned char* bytes = take_bytes(rest, bytes_per_texel * header.width * header.height);

    Image image(header.width, header.height);
    for (Texel& texel : image.texels) {
        std::uint32_t packed = 0;
        std::memcpy(&packed, bytes, bytes_per_texel);
        bytes += bytes_per_texel;
        texel = {0, 0, 0, 255};
        for (std::size_t channel = 0; channel < texel.size(); ++channel)
            if (masks[channel] != 0)
                texel[channel] = extract_channel(packed, masks[channel]);
    }
    return image;
}

/// The mips that the header declares and that fit in `available_bytes`, but at least one.
Index usable_mip_count(const DdsHeader& header, std::size_t available_bytes) {
    if (header.depth > 1)
        return 1; // A volume's other slices come before its second mip.
    const Index full_count = std::bit_width(std::max(header.width, header.height));
    const Index max_count = std::min(header.mip_count, full_count);
    Index count = 1;
    while (count < max_count && chain_size(header.four_cc, header.width, header.height, count + 1) <= available_bytes)
        ++count;
    return count;
}

DecodedImage decode_compressed(const DdsHeader& header, std::string_view rest) {
    MipChain chain{.format = header.four_cc,
                   .width = header.width,
                   .height = header.height,
                   .mip_count = usable_mip_count(header, rest.size())};
    const std::size_t size = chain_size(chain.format, chain.width, chain.height, chain.mip_count);
    const unsigned char* const bytes = take_bytes(rest, size);
    chain.bytes.assign(bytes, bytes + size);
    Image image = decode_mip(chain.format, chain.width, chain.height, bytes);
    return {.image = std::move(image), .stored = std::move(chain)};
}

} // namespace

DecodedImage decode_dds(std::string_view file) {
    std::string_view rest = file;
    DdsHeader header;
    std::memcpy(&header, take_bytes(rest, sizeof header), sizeof header);
    check_image_size(header.width, header.height);
    if (has_four_cc(header) && header.four_cc == dx10_four_cc)
        read_dx10_header(rest, header);

    const std::uint32_t bits = header.bits_per_texel;
    const bool has_whole_bytes = bits == 8 || bits == 16 || bits == 24 || bits == 32;
    if (!has_four_cc(header) && has_whole_bytes)
        return {.image = decode_uncompressed(header, rest)};

    const TextureFormat format = header.four_cc;
    if (format != TextureFormat::dxt1 && format != dxt3_format && format != TextureFormat::dxt5)
        throw Error("bad-image", "its DDS format is not DXT1, DXT3, DXT5 or plain colour; save it as one of those");
    return decode_compressed(header, rest);
}

std::string encode_dds(const MipChain& chain) {
    DdsHeader header{.flags = ddsd_required | ddsd_mipmapcount,
                     .height = chain.height,
                     .width = chain.width,
                     .mip_count = chain.mip_count};
    header.caps[0] = ddscaps_texture;
    if (chain.mip_count > 1)
        header.caps[0] |= ddscaps_complex | ddscaps_mipmap;

    if (chain.format == TextureFormat::dxt1 || chain.format == TextureFormat::dxt5) {
        header.flags |= ddsd_linearsize;
        header.pitch_or_size = static_cast<std::uint32_t>(chain_size(chain.format, chain.width, chain.height, 1));
        header.format_flags = ddpf_fourcc;
        header.four_cc = chain.format;
    } else {
        header.flags |= ddsd_pitch;
        header.pitch_or_size = 4 * chain.width;
        set_32_bit_format(bgra_masks, header);
        if (chain.format == TextureFormat::x8r8g8b8) {
            header.format_flags = ddpf_rgb;
            header.masks[3] = 0;
        }
    }

    std::string file(reinterpret_cast<const char*>(&header), sizeof header);
    file += as_text(chain.bytes);
    return file;
}

} // namespace meshc
