#include "formats/image/dxt_alpha.h"

#include <algorithm>

namespace meshc::dxt {
namespace {

using BlockBytes = std::array<std::uint8_t, texels_per_block>;

struct AlphaFit {
    AlphaBlock block;
    unsigned squared_error;
};

/// Gives each texel the nearest value of the palette.
AlphaFit fit_alpha(const BlockBytes& alphas, std::uint8_t first, std::uint8_t second) {
    // A key has the distance above the index, so the least key names the nearest value.
    std::array<std::int16_t, texels_per_block> keys;
    keys.fill(INT16_MAX);
    const AlphaPalette palette = alpha_palette(first, second);
    for (unsigned index = 0; index < palette.size(); ++index) {
        const std::uint8_t value = palette[index];
        for (unsigned texel = 0; texel < texels_per_block; ++texel) {
            const std::uint8_t alpha = alphas[texel];
            const auto distance = static_cast<std::uint8_t>(std::max(alpha, value) - std::min(alpha, value));
            const auto key = static_cast<std::int16_t>(distance * palette.size() + index);
            keys[texel] = std::min(keys[texel], key);
        }
    }

    AlphaFit fit = {.block = alpha_endpoints(first, second), .squared_error = 0};
    for (unsigned texel = 0; texel < texels_per_block; ++texel) {
        const auto key = static_cast<unsigned>(keys[texel]);
        const unsigned distance = key >> alpha_index_bits;
        const AlphaBlock index = key % palette.size();
        fit.block |= index << (first_alpha_index_bit + alpha_index_bits * texel);
        fit.squared_error += distance * distance;
    }
    return fit;
}

/// Uses the palette that has 0 and 255 besides its endpoints, so that those span only the other alphas.
AlphaFit fit_partial_alphas(const BlockBytes& alphas) {
    std::uint8_t low = 255;
    std::uint8_t high = 0;
    for (const std::uint8_t alpha : alphas) {
        if (alpha != 0 && alpha != 255) {
            low = std::min(low, alpha);
            high = std::max(high, alpha);
        }
    }
    return fit_alpha(alphas, low, high);
}

} // namespace

AlphaBlock encode_alpha(const Block& block) {
    BlockBytes alphas;
    std::uint8_t low = 255;
    std::uint8_t high = 0;
    for (unsigned texel = 0; texel < texels_per_block; ++texel) {
        alphas[texel] = static_cast<std::uint8_t>(texel_alpha(block[texel]));
        low = std::min(low, alphas[texel]);
        high = std::max(high, alphas[texel]);
    }
    const AlphaFit whole_range = fit_alpha(alphas, high, low);
    const bool has_extreme = low == 0 || high == 255;
    if (whole_range.squared_error == 0 || !has_extreme)
        return whole_range.block;
    const AlphaFit partial = fit_partial_alphas(alphas);
    return partial.squared_error < whole_range.squared_error ? partial.block : whole_range.block;
}

} // namespace meshc::dxt
