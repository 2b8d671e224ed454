#include "lib/compile/textures/mips.h"

#include "formats/image/bleed.h"
#include "formats/image/coverage.h"
#include "formats/image/dxt_block.h"
#include "formats/image/normal_map.h"
#include "formats/image/texel_formats.h"
#include "formats/pack/d3d9_rules.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

namespace meshc {
namespace {

using pack::TextureFormat;

/// DXT would save little on an image this small, which is likely to be pixel art.
constexpr Index max_uncompressed_side = 128;
/// Where DXT1's one bit of alpha changes, for a texture that has no alpha reference.
constexpr Index default_alpha_threshold = 128;

bool is_dxt(TextureFormat format) {
    return format == TextureFormat::dxt1 || format == TextureFormat::dxt5;
}

/// Rounds up, so that no detail is lost, unless a smooth image's side is at most an eighth above a power of two.
Index round_to_power_of_two(Index side, Enlargement enlargement) {
    const Index below = std::bit_floor(side);
    if (side == below || (enlargement == Enlargement::smooth && side <= below + below / 8))
        return below;
    return enlargement == Enlargement::doubled ? 4 * below : 2 * below;
}

Index stored_side(Index side, TextureFormat format, const MipSettings& settings) {
    const Index rounded = round_to_power_of_two(side, settings.enlargement);
    const Index limited = std::min(rounded, std::bit_floor(settings.max_side));
    return std::max(limited, is_dxt(format) ? dxt::block_side : 1);
}

bool changes_normals(const MipSettings& settings) {
    return settings.has_x_in_alpha || settings.flips_green || settings.normal_scale != 1;
}

/// Keeping a DDS file's format avoids compressing its blocks a second time.
bool has_usable_blocks(const DecodedImage& source, const MipSettings& settings) {
    const TextureFormat format = source.stored.format;
    const bool suits_alpha = format == TextureFormat::dxt1 || (format == TextureFormat::dxt5 && settings.keeps_alpha);
    return suits_alpha && !changes_normals(settings);
}

TextureFormat choose_format(const DecodedImage& source, const MipSettings& settings) {
    const TextureFormat uncompressed = settings.keeps_alpha ? TextureFormat::a8r8g8b8 : TextureFormat::x8r8g8b8;
    switch (settings.format) {
    case TextureEncoding::dxt1: return TextureFormat::dxt1;
    case TextureEncoding::dxt5: return TextureFormat::dxt5;
    case TextureEncoding::uncompressed: return uncompressed;
    case TextureEncoding::automatic: break;
    }
    if (has_usable_blocks(source, settings))
        return source.stored.format;
    if (std::max(source.image.width, source.image.height) <= max_uncompressed_side)
        return uncompressed;
    return settings.keeps_alpha ? TextureFormat::dxt5 : TextureFormat::dxt1;
}

/// Chooses the format and the size. The chain starts with the file's own mips if they match, and is otherwise empty.
MipChain start_chain(const DecodedImage& source, const MipSettings& settings) {
    const TextureFormat format = choose_format(source, settings);
    const Index width = stored_side(source.image.width, format, settings);
    const Index height = stored_side(source.image.height, format, settings);
    const MipChain& stored = source.stored;
    if (stored.format == format && stored.width == width && stored.height == height && !changes_normals(settings))
        return stored;
    return {.format = format, .width = width, .height = height};
}

Index mip_side(Index full_side, Index level) {
    return std::max(full_side >> level, 1U);
}

void resize(Index width, Index height, const MipSettings& settings, Image& image) {
    if (settings.enlargement != Enlargement::smooth && (width > image.width || height > image.height))
        image = resample_nearest(image, std::max(width, image.width), std::max(height, image.height));
    if (width != image.width || height != image.height)
        image = resample(image, width, height, settings.kind);
}

std::uint64_t identity_of_texels(const MipChain& chain, bool srgb) {
    const std::uint64_t texel_hash = fingerprint(as_text(chain.bytes));
    const auto format = static_cast<Index>(chain.format);
    return fingerprint(fmt::format("{} {} {} {} {}", texel_hash, format, chain.width, chain.height, srgb));
}

/// Adds the mips that a chain lacks, from the largest to the smallest.
class MipEncoder {
public:
    MipEncoder(const Image& source, const ImageFacts& facts, const MipSettings& settings, EncodedImage& result)
        : source_(source), settings_(settings), result_(result) {
        if (settings.alpha_reference > 0) {
            const AlphaMap* const translucency = settings.spares_translucency ? &facts.alpha : nullptr;
            coverage_.emplace(source, translucency, settings.alpha_reference, result.chain.width, result.chain.height);
        }
    }

    void add(Image& mip) {
        const bool is_resized = mip.width != source_.width || mip.height != source_.height;
        if (!coverage_ || !is_resized) {
            encode(mip);
            return;
        }
        Image adjusted = mip; // The next mip is filtered from the unadjusted alpha.
        coverage_->restore(adjusted);
        encode(adjusted);
    }

private:
    /// An alpha test with a low enough reference shows the clear texels too.
    bool hides_clear_texels() const {
        const Index reference = settings_.alpha_reference;
        return settings_.kind == TexelKind::color && settings_.keeps_alpha &&
               (reference == 0 || reference > max_clear_alpha);
    }

    void encode(Image& mip) {
        MipChain& chain = result_.chain;
        if (hides_clear_texels())
            bleed_colors(mip);
        Index threshold = settings_.alpha_reference > 0 ? settings_.alpha_reference : default_alpha_threshold;
        if (settings_.kind != TexelKind::color)
            threshold = 0; // DXT1 would make the clear texels black.
        encode_mip(mip, chain.format, threshold, chain.bytes);

        const bool is_on_trial = settings_.format == TextureEncoding::automatic && is_dxt(chain.format);
        if (chain.mip_count == 0 && is_on_trial) {
            const Image stored = decode_mip(chain.format, mip.width, mip.height, chain.bytes.data());
            result_.errors = map_errors(mip, stored, settings_.kind);
        }
        ++chain.mip_count;
    }

    const Image& source_;
    const MipSettings& settings_;
    EncodedImage& result_;
    std::optional<Coverage> coverage_;
};

} // namespace

std::uint64_t fingerprint_of(const MipSettings& settings) {
    // A structured binding must name every field, so none can be forgotten here.
    const auto& [kind, keeps_alpha, alpha_reference, spares_translucency, has_x_in_alpha, flips_green, normal_scale,
                 enlargement, format, max_side] = settings;
    return fingerprint(fmt::format("{} {} {} {} {} {} {} {} {} {}", static_cast<int>(kind), keeps_alpha,
                                   alpha_reference, spares_translucency, has_x_in_alpha, flips_green, normal_scale,
                                   static_cast<int>(enlargement), static_cast<int>(format), max_side));
}

EncodedImage make_mips(const DecodedImage& source, const ImageFacts& facts, const MipSettings& settings) {
    MESHC_ASSERT(!source.image.texels.empty());
    EncodedImage result{.chain = start_chain(source, settings), .errors = {}};
    MipChain& chain = result.chain;
    const auto level_count = static_cast<Index>(std::bit_width(std::max(chain.width, chain.height)));
    chain.bytes.reserve(chain_size(chain.format, chain.width, chain.height, level_count));

    Image mip = source.image;
    if (settings.has_x_in_alpha)
        take_x_from_alpha(mip);
    if (!settings.keeps_alpha && facts.min_alpha < 255)
        make_opaque(mip);
    if (changes_normals(settings))
        adjust_normals(settings.flips_green, settings.normal_scale, mip);

    MipEncoder encoder(source.image, facts, settings, result);
    for (Index level = 0; chain.mip_count < level_count; ++level) {
        resize(mip_side(chain.width, level), mip_side(chain.height, level), settings, mip);
        const bool is_in_file = level < chain.mip_count;
        if (!is_in_file)
            encoder.add(mip);
    }
    result.identity = identity_of_texels(chain, settings.kind == TexelKind::color);
    return result;
}

} // namespace meshc
