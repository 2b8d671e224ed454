#include "formats/image/alpha.h"

#include "formats/support/assert.h"

#include <algorithm>

namespace meshc {
namespace {

/// Rec. 601 luma, with the weights in 256ths.
std::uint8_t luma_of(const Texel& texel) {
    const int weighted = 77 * texel[0] + 150 * texel[1] + 29 * texel[2];
    return static_cast<std::uint8_t>((weighted + 128) / 256);
}

} // namespace

std::uint8_t min_alpha_of(const Image& image) {
    std::uint8_t least = 255;
    for (const Texel& texel : image.texels)
        least = std::min(least, texel[3]);
    return least;
}

void make_opaque(Image& image) {
    for (Texel& texel : image.texels)
        texel[3] = 255;
}

void merge_opacity(const Image& opacity, Image& image) {
    MESHC_ASSERT(opacity.width == image.width && opacity.height == image.height);
    const bool has_alpha = min_alpha_of(opacity) < min_opaque_alpha;
    for (std::size_t index = 0; index < image.texels.size(); ++index) {
        const Texel& source = opacity.texels[index];
        image.texels[index][3] = has_alpha ? source[3] : luma_of(source);
    }
}

} // namespace meshc
