#include "lib/compile/textures/mips.h"

#include "formats/image/alpha.h"
#include "formats/image/resample.h"
#include "formats/image/texel_formats.h"

#include <algorithm>
#include <bit>

namespace meshc {
namespace {

using pack::TextureFormat;

/// An image this small is likely to be pixel art, which DXT would ruin.
constexpr Index max_uncompressed_side = 128;
constexpr Index dxt_block_side = 4;
/// Where DXT1's one bit of alpha changes, for a material that has no alpha reference of its own.
constexpr Index default_alpha_threshold = 128;

/// Rounds up, so that no detail is lost, unless the side is at most an eighth above a power of two.
Index round_to_power_of_two(Index side) {
    const Index below = std::bit_floor(side);
    return side <= below + below / 8 ? below : 2 * below;
}

Index stored_side(Index side, TextureFormat format, Index max_side) {
    const Index limited = std::min(round_to_power_of_two(side), std::bit_floor(max_side));
    const bool is_block_compressed = format == TextureFormat::dxt1 || format == TextureFormat::dxt5;
    const Index min_side = is_block_compressed ? dxt_block_side : 1;
    return std::max(limited, min_side);
}

TextureFormat choose_format(const DecodedImage& source, bool has_alpha, TextureEncoding encoding) {
    const TextureFormat uncompressed = has_alpha ? TextureFormat::a8r8g8b8 : TextureFormat::x8r8g8b8;
    switch (encoding) {
    case TextureEncoding::dxt1: return TextureFormat::dxt1;
    case TextureEncoding::dxt5: return TextureFormat::dxt5;
    case TextureEncoding::uncompressed: return uncompressed;
    case TextureEncoding::automatic: break;
    }
    // Keeping a DDS file's format avoids compressing its blocks a second time.
    const TextureFormat stored = source.stored.format;
    if (stored == TextureFormat::dxt1 || (stored == TextureFormat::dxt5 && has_alpha))
        return stored;
    if (std::max(source.image.width, source.image.height) <= max_uncompressed_side)
        return uncompressed;
    return has_alpha ? TextureFormat::dxt5 : TextureFormat::dxt1;
}

/// Chooses the format and the size. The chain starts with the file's own mips if they match, and is otherwise empty.
MipChain start_chain(const DecodedImage& source, bool has_alpha, const Settings& settings) {
    const TextureFormat format = choose_format(source, has_alpha, settings.texture_format);
    const Index width = stored_side(source.image.width, format, settings.max_texture_size);
    const Index height = stored_side(source.image.height, format, settings.max_texture_size);
    const MipChain& stored = source.stored;
    if (stored.format == format && stored.width == width && stored.height == height)
        return stored;
    return {.format = format, .width = width, .height = height};
}

Index mip_side(Index full_side, Index level) {
    return std::max(full_side >> level, 1U);
}

void set_alpha_opaque(Image& image) {
    for (Texel& texel : image.texels)
        texel[3] = 255;
}

} // namespace

MipChain make_mips(const DecodedImage& source, const TexelUse& use, const Settings& settings) {
    MESHC_ASSERT(!source.image.texels.empty());
    const bool has_alpha = use.blend != pack::Blend::opaque;
    const bool is_masked = use.blend == pack::Blend::masked;
    MipChain chain = start_chain(source, has_alpha, settings);

    Image mip = source.image;
    if (!has_alpha)
        set_alpha_opaque(mip);
    const double coverage = is_masked ? coverage_of(mip, use.alpha_reference) : 1;

    const auto level_count = static_cast<Index>(std::bit_width(std::max(chain.width, chain.height)));
    for (Index level = 0; level < level_count; ++level) {
        const Index width = mip_side(chain.width, level);
        const Index height = mip_side(chain.height, level);
        if (width != mip.width || height != mip.height)
            mip = resample(mip, width, height, use.srgb ? TexelKind::color : TexelKind::data);
        if (level < chain.mip_count)
            continue; // The file has this one.
        if (is_masked) {
            Image adjusted = mip; // The next mip is filtered from the unadjusted alpha.
            restore_coverage(coverage, use.alpha_reference, adjusted);
            encode_mip(adjusted, chain.format, use.alpha_reference, chain.bytes);
        } else {
            encode_mip(mip, chain.format, default_alpha_threshold, chain.bytes);
        }
        ++chain.mip_count;
    }
    return chain;
}

} // namespace meshc
