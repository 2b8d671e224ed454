// Keeps a cut-out's coverage in its mipmaps. Filtering alone would thin it in each smaller mip until it vanished.
#pragma once

#include "formats/image/alpha_map.h"

namespace meshc {

class Coverage {
public:
    /// Measures how much of `source` passes the alpha test. The largest mip will be `width` by `height`, which are
    /// powers of two. With `translucency`, the source's map, the areas that are translucent will keep their alpha.
    Coverage(const Image& source, const AlphaMap* translucency, Index alpha_reference, Index width, Index height);

    /// Scales alpha so that about as much of the mip passes. Call it on the mips from the largest to the smallest.
    void restore(Image& mip);

private:
    /// A rectangle of the image.
    struct Tile {
        std::uint64_t texel_count = 0; ///< Of the source.
        std::uint64_t pass_count = 0;
        bool is_translucent = false;
    };

    void shrink_grid(Index columns, Index rows);

    /// Calls `visit` with each run of the mip's texels that lies in a tile that is not translucent.
    template <class Visit>
    void for_each_run(Image& mip, const Visit& visit) const;

    Index alpha_reference_;
    Index columns_;
    Index rows_;
    std::vector<Tile> tiles_; ///< Row by row.
};

} // namespace meshc
