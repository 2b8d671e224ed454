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

/// A row has a word even for the place after its last texel, so that any length can be looked up.
Index words_per_row(Index width) {
    return width / word_bits + 1;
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

BitPlane inverted(BitPlane plane) {
    for (std::uint64_t& word : plane)
        word = ~word;
    return plane;
}

/// The texels that lie in some full square of 3 by 3.
BitPlane without_specks(const BitPlane& plane, Index row_words) {
    const BitPlane centers = inverted(dilate(inverted(plane), row_words, 1));
    return dilate(centers, row_words, 1);
}

/// Which of the partly clear texels an alpha test will do for.
BitPlane find_edges(const AlphaPlanes& planes, Index row_words) {
    BitPlane edges = dilate(planes.clear, row_words, max_edge_width);
    intersect(edges, planes.partial);
    const std::int64_t opaque_count = count_bits(planes.opaque);
    const std::int64_t partial_count = count_bits(planes.partial);
    const std::int64_t edge_count = count_bits(edges);

    // Hair, smoke and small lettering are mostly edge, and an alpha test would ruin them.
    if (3 * edge_count > opaque_count)
        return BitPlane(edges.size(), 0);

    // Beside glass or smoke, a thin faint line is meant to be faint.
    if (100 * (partial_count - edge_count) > opaque_count + partial_count) {
        intersect(edges, dilate(planes.opaque, row_words, max_edge_width));
        return edges;
    }
    if (count_bits(planes.clear) == 0)
        return edges;

    // In an image of little but cut-outs, specks of translucency are noise. Only a solid patch is a pane.
    BitPlane interior = inverted(std::move(edges));
    intersect(interior, planes.partial);
    BitPlane all_but_panes = inverted(without_specks(interior, row_words));
    intersect(all_but_panes, planes.partial);
    return all_but_panes;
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

AlphaMap map_alpha(const Image& image) {
    AlphaMap map{.width = image.width, .height = image.height};
    const AlphaPlanes planes = split_by_alpha(image);
    if (count_bits(planes.opaque) == std::ssize(image.texels))
        return map;

    const Index row_words = words_per_row(image.width);
    const BitPlane edges = find_edges(planes, row_words);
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
    return map;
}

} // namespace meshc
