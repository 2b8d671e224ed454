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
constexpr Index most_uncompressed_side = 128;

/// Rounds up, so that no detail is lost, unless a power of two lies just below.
Index stored_side(Index side, Index least, Index most) {
    const Index below = std::bit_floor(side);
    return std::max(std::min(side <= below + below / 8 ? below : 2 * below, std::bit_floor(most)), least);
}

TextureFormat choose_format(const DecodedImage& source, bool has_alpha, TextureEncoding encoding) {
    const TextureFormat stored = source.stored.format;
    if (encoding == TextureEncoding::dxt1 || encoding == TextureEncoding::dxt5)
        return encoding == TextureEncoding::dxt1 ? TextureFormat::dxt1 : TextureFormat::dxt5;
    if (encoding == TextureEncoding::automatic &&
        (stored == TextureFormat::dxt1 || (stored == TextureFormat::dxt5 && has_alpha)))
        return stored;
    if (encoding == TextureEncoding::uncompressed ||
        std::max(source.image.width, source.image.height) <= most_uncompressed_side)
        return has_alpha ? TextureFormat::a8r8g8b8 : TextureFormat::x8r8g8b8;
    return has_alpha ? TextureFormat::dxt5 : TextureFormat::dxt1;
}

} // namespace

MipChain make_mips(const DecodedImage& source, const TexelUse& use, const Settings& settings) {
    const bool has_alpha = use.blend != pack::Blend::opaque, masked = use.blend == pack::Blend::masked;
    const TextureFormat format = choose_format(source, has_alpha, settings.texture_format);
    const Index least = format == TextureFormat::dxt1 || format == TextureFormat::dxt5 ? 4 : 1;
    MipChain chain{format, stored_side(source.image.width, least, settings.max_texture_size),
                   stored_side(source.image.height, least, settings.max_texture_size)};
    const MipChain& stored = source.stored;
    if (stored.format == format && stored.width == chain.width && stored.height == chain.height)
        chain = stored;

    Image mip = source.image;
    for (Texel& texel : mip.texels)
        texel[3] = has_alpha ? texel[3] : 255;
    const double coverage = masked ? coverage_of(mip, use.alpha_reference) : 1;
    for (Index number = 0; number < std::bit_width(std::max(chain.width, chain.height)); ++number) {
        const Index width = std::max(chain.width >> number, 1U), height = std::max(chain.height >> number, 1U);
        if (width != mip.width || height != mip.height)
            mip = resample(mip, width, height, use.srgb);
        if (number < chain.mip_count)
            continue;
        if (masked) {
            Image covering = mip; // The next mip comes from the plain average.
            restore_coverage(coverage, use.alpha_reference, covering);
            encode_mip(covering, format, use.alpha_reference, chain.bytes);
        } else {
            encode_mip(mip, format, 128, chain.bytes);
        }
        ++chain.mip_count;
    }
    return chain;
}

} // namespace meshc
