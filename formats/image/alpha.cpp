#include "formats/image/alpha.h"

#include <algorithm>
#include <cmath>

namespace meshc {
namespace {

/// Compression and brushes leave alpha this far from clear or solid.
constexpr unsigned most_clear = 8, least_solid = 247;
/// An antialiased edge is no wider than this, in texels.
constexpr int edge_width = 3;

/// For each alpha from 0 to 256, the texels that have at least that much.
std::array<std::size_t, 257> counts_from(const Image& image) {
    std::array<std::size_t, 257> counts{};
    for (const Texel& texel : image.texels)
        ++counts[texel[3]];
    for (std::size_t alpha = 256; alpha > 0; --alpha)
        counts[alpha - 1] += counts[alpha];
    return counts;
}

bool is_near_clear(const Image& image, Index x, Index y) {
    const auto moved = [](Index place, int step, Index size) {
        return static_cast<Index>(std::clamp(static_cast<int>(place) + step, 0, static_cast<int>(size) - 1));
    };
    for (int down = -edge_width; down <= edge_width; ++down)
        for (int across = -edge_width; across <= edge_width; ++across)
            if (image.at(moved(x, across, image.width), moved(y, down, image.height))[3] <= most_clear)
                return true;
    return false;
}

} // namespace

pack::Blend classify_alpha(const Image& image) {
    const std::array<std::size_t, 257> counts = counts_from(image);
    const std::size_t solid = counts[least_solid], seen = counts[most_clear + 1], partial = seen - solid;
    if (solid == counts[0])
        return pack::Blend::opaque;
    if (3 * partial > solid || seen == counts[0])
        return pack::Blend::blended;
    std::size_t away_from_edges = 0;
    for (Index y = 0; y < image.height; ++y)
        for (Index x = 0; x < image.width; ++x)
            if (const unsigned alpha = image.at(x, y)[3]; alpha > most_clear && alpha < least_solid)
                away_from_edges += is_near_clear(image, x, y) ? 0 : 1;
    return 100 * away_from_edges > seen ? pack::Blend::blended : pack::Blend::masked;
}

void merge_opacity(const Image& opacity, Image& image) {
    const bool has_alpha = counts_from(opacity)[least_solid] < opacity.texels.size();
    for (std::size_t at = 0; at < image.texels.size(); ++at) {
        const auto [red, green, blue, alpha] = opacity.texels[at];
        image.texels[at][3] =
            has_alpha ? alpha : static_cast<std::uint8_t>((77 * red + 150 * green + 29 * blue + 128) >> 8);
    }
}

double coverage_of(const Image& image, Index alpha_reference) {
    return static_cast<double>(counts_from(image)[alpha_reference]) / static_cast<double>(image.texels.size());
}

void restore_coverage(double coverage, Index alpha_reference, Image& image) {
    const std::array<std::size_t, 257> counts = counts_from(image);
    const double wanted = coverage * static_cast<double>(image.texels.size());
    // Where no threshold fits, as when all texels are alike, too much is better than a cut-out that vanishes.
    const auto miss = [&](Index threshold) {
        const auto passing = static_cast<double>(counts[threshold]);
        return std::pair(passing == 0 && wanted > 0, std::abs(passing - wanted));
    };
    Index best = alpha_reference;
    for (Index threshold = 1; threshold < 256; ++threshold)
        best = miss(threshold) < miss(best) ? threshold : best;
    if (best == alpha_reference || alpha_reference == 0)
        return;
    for (Texel& texel : image.texels)
        texel[3] = static_cast<std::uint8_t>(std::min<Index>(texel[3] * alpha_reference / best, 255));
}

} // namespace meshc
