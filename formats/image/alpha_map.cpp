#include "formats/image/alpha_map.h"

#include "formats/support/assert.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace meshc {
namespace {

constexpr Index word_bits = AlphaMap::texels_per_word;

/// An antialiased edge is no wider than this, in texels.
constexpr Index max_edge_width = 3;
/// Where two such edges meet, the crease has no clear texel. All of it is this near to an opaque one.
constexpr Index max_crease_distance = 2;

// A pane has even alpha, where an edge has a slope. One that is nearly opaque does no harm under an alpha test.
constexpr int max_pane_unevenness = 2;
constexpr int max_pane_alpha = 230;

/// A row has a word even for the place after its last texel, so that any length can be looked up.
Index words_per_row(Index width) {
    return width / word_bits + 1;
}

/// The squares of the grid that it takes to cover this many texels.
Index squares_along(Index length) {
    return (length + word_bits - 1) / word_bits;
}

/// A bit for each texel, row by row. Bits past the end of a row mean nothing.
using BitPlane = Array<std::uint64_t>;

struct AlphaPlanes {
    BitPlane opaque;
    BitPlane clear;
    BitPlane partial;
};

/// Bit n of the result is flag n. Each flag is 0 or 1.
std::uint64_t pack_flags(const std::array<std::uint8_t, word_bits>& flags) {
    // This factor moves the lowest bit of each of eight bytes into the highest byte.
    constexpr std::uint64_t gather_factor = 0x0102040810204080;
    std::uint64_t bits = 0;
    for (Index first = 0; first < word_bits; first += 8) {
        std::uint64_t eight_flags = 0;
        std::memcpy(&eight_flags, &flags[first], sizeof eight_flags);
        bits |= (eight_flags * gather_factor >> 56) << first;
    }
    return bits;
}

AlphaPlanes split_by_alpha(const Image& image) {
    const std::size_t size = std::size_t{words_per_row(image.width)} * image.height;
    AlphaPlanes planes{BitPlane(size), BitPlane(size), BitPlane(size)};
    std::size_t word = 0;
    for (Index y = 0; y < image.height; ++y) {
        for (Index left = 0; left <= image.width; left += word_bits) {
            const std::span<const Texel> run(&image.at(0, y) + left, std::min(word_bits, image.width - left));
            std::array<std::uint8_t, word_bits> is_opaque{};
            std::array<std::uint8_t, word_bits> is_clear{};
            for (std::size_t x = 0; x < run.size(); ++x) {
                is_opaque[x] = run[x][3] >= min_opaque_alpha ? 1 : 0;
                is_clear[x] = run[x][3] <= max_clear_alpha ? 1 : 0;
            }
            const std::uint64_t in_row = run.size() == word_bits ? UINT64_MAX : (std::uint64_t{1} << run.size()) - 1;
            planes.opaque[word] = pack_flags(is_opaque);
            planes.clear[word] = pack_flags(is_clear);
            planes.partial[word] = in_row & ~(planes.opaque[word] | planes.clear[word]);
            ++word;
        }
    }
    return planes;
}

/// The texels that are within `reach` of one of the plane's, along both axes.
BitPlane dilate(const BitPlane& plane, Index row_words, Index reach) {
    BitPlane widened = plane;
    for (std::size_t word = 0; word < plane.size(); ++word) {
        const std::uint64_t before = word % row_words > 0 ? plane[word - 1] : 0;
        const std::uint64_t after = (word + 1) % row_words > 0 ? plane[word + 1] : 0;
        for (Index shift = 1; shift <= reach; ++shift) {
            widened[word] |= plane[word] << shift | before >> (word_bits - shift);
            widened[word] |= plane[word] >> shift | after << (word_bits - shift);
        }
    }
    BitPlane result = widened;
    for (Index rows = 1; rows <= reach; ++rows) {
        const std::size_t distance = std::size_t{rows} * row_words;
        for (std::size_t word = distance; word < plane.size(); ++word) {
            result[word] |= widened[word - distance];
            result[word - distance] |= widened[word];
        }
    }
    return result;
}

std::int64_t count_bits(const BitPlane& plane) {
    std::int64_t count = 0;
    for (const std::uint64_t word : plane)
        count += std::popcount(word);
    return count;
}

void intersect(BitPlane& plane, const BitPlane& other) {
    for (std::size_t word = 0; word < plane.size(); ++word)
        plane[word] &= other[word];
}

/// Whether the square of 2 by 2 texels whose top left one is given could be part of a pane.
bool is_even_square(const Image& image, Index x, Index y) {
    const auto [least, most] =
        std::minmax({image.at(x, y)[3], image.at(x + 1, y)[3], image.at(x, y + 1)[3], image.at(x + 1, y + 1)[3]});
    return least > max_clear_alpha && most <= max_pane_alpha && most - least <= max_pane_unevenness;
}

bool is_in_even_square(const Image& image, Index x, Index y) {
    for (Index top = y - std::min(y, 1U); top <= y && top + 1 < image.height; ++top)
        for (Index left = x - std::min(x, 1U); left <= x && left + 1 < image.width; ++left)
            if (is_even_square(image, left, top))
                return true;
    return false;
}

/// Without clear texels there are no cut-outs, and only noise in nearly opaque alpha is left as an edge.
void remove_panes(const Image& image, bool has_clear_texels, BitPlane& edges) {
    const Index row_words = words_per_row(image.width);
    for (Index word = 0; word < edges.size(); ++word) {
        for (std::uint64_t rest = edges[word]; rest != 0;) {
            const auto bit = static_cast<Index>(std::countr_zero(rest));
            const std::uint64_t mask = std::uint64_t{1} << bit;
            const Index x = word % row_words * word_bits + bit;
            const Index y = word / row_words;
            if (has_clear_texels ? is_in_even_square(image, x, y) : image.at(x, y)[3] <= max_pane_alpha)
                edges[word] &= ~mask;
            rest &= ~mask;
        }
    }
}

/// Which of the partly clear texels an alpha test will do for.
BitPlane find_edges(const Image& image, const AlphaPlanes& planes) {
    // An edge spreads from the clear texels, and cannot cross an opaque frame.
    const Index row_words = words_per_row(image.width);
    BitPlane edges = planes.clear;
    for (Index step = 0; step < max_edge_width; ++step) {
        edges = dilate(edges, row_words, 1);
        intersect(edges, planes.partial);
    }
    // Hair, smoke and small lettering are mostly edge, and an alpha test would ruin them.
    if (3 * count_bits(edges) > count_bits(planes.opaque))
        return BitPlane(edges.size(), 0);

    const BitPlane near_opaque = dilate(planes.opaque, row_words, max_crease_distance);
    for (std::size_t word = 0; word < edges.size(); ++word)
        edges[word] |= near_opaque[word] & planes.partial[word];
    remove_panes(image, count_bits(planes.clear) > 0, edges);
    return edges;
}

void sum_corners(AlphaMap& map) {
    const Index columns = squares_along(map.width) + 1;
    map.corner_sums.assign(columns, {});
    for (Index top = 0; top < map.height; top += word_bits) {
        for (Index column = 0; column < columns; ++column) {
            AlphaCounts sum = map.corner_sums[map.corner_sums.size() - columns];
            for (Index row = top; row < std::min(top + word_bits, map.height); ++row)
                sum.add(map.count_from_left(row, std::min(column * word_bits, map.width)));
            map.corner_sums.push_back(sum);
        }
    }
}

} // namespace

AlphaCounts AlphaMap::count_from_left(Index row, Index length) const {
    MESHC_ASSERT(row < height && length <= width);
    if (is_opaque())
        return {.opaque = length};
    const Word& word = words[std::size_t{row} * words_per_row(width) + length / word_bits];
    const std::uint64_t mask = (std::uint64_t{1} << length % word_bits) - 1;
    const auto count_kind = [&](std::size_t kind) -> std::int64_t {
        const std::uint64_t bits = word.bits[kind] & mask;
        return word.counts_before[kind] + (bits == 0 ? 0 : std::popcount(bits));
    };
    AlphaCounts counts{.clear = count_kind(0), .edge = count_kind(1), .translucent = count_kind(2)};
    counts.opaque = length - counts.total();
    return counts;
}

AlphaCounts AlphaMap::count(Index left, Index top, Index right, Index bottom) const {
    AlphaCounts counts;
    for (Index row = top; row < bottom; ++row) {
        counts.add(count_from_left(row, right));
        counts.add(count_from_left(row, left), -1);
    }
    return counts;
}

AlphaCounts AlphaMap::count_around(Index left, Index top, Index right, Index bottom) const {
    MESHC_ASSERT(left <= right && right <= width && top <= bottom && bottom <= height);
    if (is_opaque())
        return {.opaque = std::int64_t{right - left} * (bottom - top)};
    const Index columns = squares_along(width) + 1;
    const AlphaCounts* const upper = &corner_sums[top / word_bits * columns];
    const AlphaCounts* const lower = &corner_sums[squares_along(bottom) * columns];
    AlphaCounts counts = lower[squares_along(right)];
    counts.add(lower[left / word_bits], -1);
    counts.add(upper[squares_along(right)], -1);
    counts.add(upper[left / word_bits]);
    return counts;
}

AlphaMap map_alpha(const Image& image) {
    AlphaMap map{.width = image.width, .height = image.height};
    const AlphaPlanes planes = split_by_alpha(image);
    if (count_bits(planes.opaque) == std::ssize(image.texels))
        return map;

    const Index row_words = words_per_row(image.width);
    const BitPlane edges = find_edges(image, planes);
    map.words.resize(edges.size());
    std::array<std::uint16_t, 3> counts{};
    for (std::size_t word = 0; word < edges.size(); ++word) {
        if (word % row_words == 0)
            counts = {};
        const std::array bits = {planes.clear[word], edges[word], planes.partial[word] & ~edges[word]};
        map.words[word] = {.bits = bits, .counts_before = counts, .padding = 0};
        for (std::size_t kind = 0; kind < bits.size(); ++kind)
            counts[kind] = static_cast<std::uint16_t>(counts[kind] + std::popcount(bits[kind]));
    }
    sum_corners(map);
    return map;
}

} // namespace meshc
