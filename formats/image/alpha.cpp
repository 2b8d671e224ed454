#include "formats/image/alpha.h"

#include "formats/support/assert.h"

#include <algorithm>
#include <cmath>

namespace meshc {
namespace {

// Compression and brushes leave alpha a little off 0 and 255.
constexpr unsigned max_transparent_alpha = 8;
constexpr unsigned min_opaque_alpha = 247;

/// An antialiased edge is no wider than this, in texels.
constexpr Index max_edge_width = 3;

/// Entry n, from 0 to 256, is the number of texels whose alpha is at least n.
using AlphaCounts = std::array<std::size_t, 257>;

AlphaCounts count_alpha_at_least(const Image& image) {
    AlphaCounts counts{};
    for (const Texel& texel : image.texels)
        ++counts[texel[3]];
    for (std::size_t alpha = counts.size() - 1; alpha > 0; --alpha)
        counts[alpha - 1] += counts[alpha];
    return counts;
}

bool is_near_transparent_texel(const Image& image, Index x, Index y) {
    const Index left = x - std::min(x, max_edge_width);
    const Index top = y - std::min(y, max_edge_width);
    const Index right = std::min(x + max_edge_width, image.width - 1);
    const Index bottom = std::min(y + max_edge_width, image.height - 1);
    for (Index row = top; row <= bottom; ++row)
        for (Index column = left; column <= right; ++column)
            if (image.at(column, row)[3] <= max_transparent_alpha)
                return true;
    return false;
}

/// The translucent texels that are not on the antialiased edge of a cut-out.
std::size_t count_translucent_interior(const Image& image) {
    std::size_t count = 0;
    for (Index y = 0; y < image.height; ++y) {
        for (Index x = 0; x < image.width; ++x) {
            const unsigned alpha = image.at(x, y)[3];
            const bool is_translucent = alpha > max_transparent_alpha && alpha < min_opaque_alpha;
            if (is_translucent && !is_near_transparent_texel(image, x, y))
                ++count;
        }
    }
    return count;
}

/// Rec. 601 luma, with the weights in 256ths.
std::uint8_t luma_of(const Texel& texel) {
    const int weighted = 77 * texel[0] + 150 * texel[1] + 29 * texel[2];
    return static_cast<std::uint8_t>((weighted + 128) / 256);
}

/// Whether `count` passing texels are a better match for `target` than `other` are.
bool is_better_coverage(std::size_t count, std::size_t other, double target) {
    // Where no threshold fits, as when all texels are alike, too much is better than a cut-out that vanishes.
    const bool vanishes = count == 0 && target > 0;
    const bool other_vanishes = other == 0 && target > 0;
    if (vanishes != other_vanishes)
        return other_vanishes;
    return std::abs(static_cast<double>(count) - target) < std::abs(static_cast<double>(other) - target);
}

} // namespace

pack::Blend classify_alpha(const Image& image) {
    const AlphaCounts at_least = count_alpha_at_least(image);
    const std::size_t total = image.texels.size();
    const std::size_t opaque = at_least[min_opaque_alpha];
    const std::size_t visible = at_least[max_transparent_alpha + 1];
    const std::size_t translucent = visible - opaque;
    if (opaque == total)
        return pack::Blend::opaque;

    // A cut-out has some transparent texels, at most one translucent texel for three opaque ones, and no more than
    // 1 % of its visible texels translucent away from its edges.
    if (visible == total || 3 * translucent > opaque)
        return pack::Blend::blended;
    if (100 * count_translucent_interior(image) > visible)
        return pack::Blend::blended;
    return pack::Blend::masked;
}

void merge_opacity(const Image& opacity, Image& image) {
    MESHC_ASSERT(opacity.width == image.width && opacity.height == image.height);
    const bool has_alpha = count_alpha_at_least(opacity)[min_opaque_alpha] < opacity.texels.size();
    for (std::size_t index = 0; index < image.texels.size(); ++index) {
        const Texel& source = opacity.texels[index];
        image.texels[index][3] = has_alpha ? source[3] : luma_of(source);
    }
}

double coverage_of(const Image& image, Index alpha_reference) {
    const AlphaCounts at_least = count_alpha_at_least(image);
    MESHC_ASSERT(alpha_reference < at_least.size());
    return static_cast<double>(at_least[alpha_reference]) / static_cast<double>(image.texels.size());
}

void restore_coverage(double coverage, Index alpha_reference, Image& image) {
    const AlphaCounts at_least = count_alpha_at_least(image);
    MESHC_ASSERT(alpha_reference < at_least.size());

    // Find the threshold that gives the coverage, then scale alpha so that it falls on `alpha_reference`.
    const double target = coverage * static_cast<double>(image.texels.size());
    Index best = alpha_reference;
    for (Index threshold = 1; threshold <= 255; ++threshold)
        if (is_better_coverage(at_least[threshold], at_least[best], target))
            best = threshold;
    if (best == alpha_reference || alpha_reference == 0)
        return;
    for (Texel& texel : image.texels) {
        const Index scaled = texel[3] * alpha_reference / best;
        texel[3] = static_cast<std::uint8_t>(std::min<Index>(scaled, 255));
    }
}

} // namespace meshc
