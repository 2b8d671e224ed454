// Sorts an image's texels by their alpha, and counts each kind in any run of a row in constant time.
#pragma once

#include "formats/image/alpha.h"

namespace meshc {

/// Numbers of texels. A partly clear one is either `edge` or `translucent`.
struct AlphaCounts {
    std::int64_t opaque = 0;
    std::int64_t clear = 0;
    std::int64_t edge = 0; ///< On the antialiased edge of a cut-out, where an alpha test will do.
    std::int64_t translucent = 0;

    std::int64_t visible() const { return opaque + edge + translucent; }
    std::int64_t total() const { return visible() + clear; }

    void add(const AlphaCounts& more, std::int64_t times = 1) {
        opaque += more.opaque * times;
        clear += more.clear * times;
        edge += more.edge * times;
        translucent += more.translucent * times;
    }
};

struct AlphaMap {
    static constexpr Index texels_per_word = 64;

    /// A run of a row. Each array is for clear, edge and translucent texels, in that order.
    struct Word {
        std::array<std::uint64_t, 3> bits;          ///< The leftmost texel's is the lowest.
        std::array<std::uint16_t, 3> counts_before; ///< In the row's earlier words.
        std::uint16_t padding;
    };

    Index width = 0;
    Index height = 0;
    Array<Word> words{}; ///< Empty if every texel is opaque.
    /// For each corner of a grid of squares a word wide, row by row: the texels that are above it and to its left.
    Array<AlphaCounts> corner_sums{};

    bool is_opaque() const { return words.empty(); }

    /// Of the first `length` texels of a row, up to its whole width.
    AlphaCounts count_from_left(Index row, Index length) const;

    /// Of a rectangle inside the image. The ends are not included.
    AlphaCounts count(Index left, Index top, Index right, Index bottom) const;

    /// As `count`, in constant time, but of a rectangle that may be up to a word larger on each side.
    AlphaCounts count_around(Index left, Index top, Index right, Index bottom) const;
    AlphaCounts count_all() const { return count_around(0, 0, width, height); }
};

AlphaMap map_alpha(const Image& image);

} // namespace meshc
