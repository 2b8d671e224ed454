#include "formats/image/coverage.h"

#include "formats/support/assert.h"

#include <algorithm>
#include <cmath>

namespace meshc {
namespace {

constexpr Index coverage_tile_side = 16;

/// Entry n, from 0 to 256, is the number of texels whose alpha is at least n.
using PassCounts = std::array<std::size_t, 257>;

/// Whether `count` passing texels are a better match for `target` than `other` are.
bool is_better_coverage(std::size_t count, std::size_t other, double target) {
    // Where no threshold fits, as when all texels are alike, too much is better than a cut-out that vanishes.
    const bool vanishes = count == 0 && target > 0;
    const bool other_vanishes = other == 0 && target > 0;
    if (vanishes != other_vanishes)
        return other_vanishes;
    return std::abs(static_cast<double>(count) - target) < std::abs(static_cast<double>(other) - target);
}

/// The alpha that the fraction `coverage` of the texels reach. `preferred` wins a tie.
Index find_threshold(const PassCounts& at_least, double coverage, Index preferred) {
    const double target = coverage * static_cast<double>(at_least[0]);
    Index best = preferred;
    for (Index threshold = 1; threshold <= 255; ++threshold)
        if (is_better_coverage(at_least[threshold], at_least[best], target))
            best = threshold;
    return best;
}

} // namespace

Coverage::Coverage(const Image& source, const AlphaMap* translucency, Index alpha_reference, Index width, Index height)
    : alpha_reference_(alpha_reference), columns_(1), rows_(1) {
    MESHC_ASSERT(alpha_reference >= 1 && alpha_reference <= 255);
    if (translucency != nullptr) {
        columns_ = std::max(width / coverage_tile_side, 1U);
        rows_ = std::max(height / coverage_tile_side, 1U);
    }
    for (Index row = 0; row < rows_; ++row) {
        const Index top = row * source.height / rows_;
        const Index bottom = (row + 1) * source.height / rows_;
        for (Index column = 0; column < columns_; ++column) {
            const Index left = column * source.width / columns_;
            const Index right = (column + 1) * source.width / columns_;
            Index pass_count = 0;
            for (Index y = top; y < bottom; ++y)
                for (const Texel& texel : std::span(&source.at(left, y), right - left))
                    pass_count += texel[3] >= alpha_reference ? 1 : 0;
            Tile& tile = tiles_.emplace_back();
            tile.texel_count = std::uint64_t{right - left} * (bottom - top);
            tile.pass_count = pass_count;
            tile.is_translucent =
                translucency != nullptr && translucency->count(left, top, right, bottom).translucent > 0;
        }
    }
}

void Coverage::shrink_grid(Index columns, Index rows) {
    std::vector<Tile> merged(std::size_t{columns} * rows);
    for (Index row = 0; row < rows_; ++row) {
        for (Index column = 0; column < columns_; ++column) {
            const Tile& tile = tiles_[row * columns_ + column];
            Tile& sum = merged[row * rows / rows_ * columns + column * columns / columns_];
            sum.texel_count += tile.texel_count;
            sum.pass_count += tile.pass_count;
            sum.is_translucent = sum.is_translucent || tile.is_translucent;
        }
    }
    tiles_ = std::move(merged);
    columns_ = columns;
    rows_ = rows;
}

template <class Visit>
void Coverage::for_each_run(Image& mip, const Visit& visit) const {
    const Index run_length = mip.width / columns_;
    for (Index y = 0; y < mip.height; ++y) {
        const Index row = y * rows_ / mip.height;
        for (Index column = 0; column < columns_; ++column)
            if (!tiles_[row * columns_ + column].is_translucent)
                visit(std::span(&mip.at(column * run_length, y), run_length));
    }
}

void Coverage::restore(Image& mip) {
    if (mip.width < columns_ || mip.height < rows_)
        shrink_grid(std::min(columns_, mip.width), std::min(rows_, mip.height));
    Tile whole;
    for (const Tile& tile : tiles_) {
        if (tile.is_translucent)
            continue;
        whole.texel_count += tile.texel_count;
        whole.pass_count += tile.pass_count;
    }
    if (whole.texel_count == 0)
        return;

    PassCounts at_least{};
    for_each_run(mip, [&](std::span<Texel> run) {
        for (const Texel& texel : run)
            ++at_least[texel[3]];
    });
    for (std::size_t alpha = at_least.size() - 1; alpha > 0; --alpha)
        at_least[alpha - 1] += at_least[alpha];
    const double coverage = static_cast<double>(whole.pass_count) / static_cast<double>(whole.texel_count);
    const Index threshold = find_threshold(at_least, coverage, alpha_reference_);
    if (threshold == alpha_reference_)
        return;

    // The threshold is moved onto the reference. What is opaque stays so, since blended triangles may use it too.
    std::array<std::uint8_t, 256> scaled{};
    for (Index alpha = 0; alpha < scaled.size(); ++alpha)
        scaled[alpha] = static_cast<std::uint8_t>(std::min<Index>(alpha * alpha_reference_ / threshold, 255));
    scaled.back() = 255;
    for_each_run(mip, [&](std::span<Texel> run) {
        for (Texel& texel : run)
            texel[3] = scaled[texel[3]];
    });
}

} // namespace meshc
