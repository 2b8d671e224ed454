// How an index buffer is cut up for compression. Triangles are rotated piece by piece, so every pack depends on this.
#pragma once

#include "formats/pack/records.h"
#include "formats/support/array.h"

namespace meshc::pack {

/// Consecutive indices that one call of a codec takes.
struct IndexPiece {
    Index first;
    Index count;
    bool is_triangle_list;
};

/// Covers all of an index buffer, in order. Triangle lists that follow one another share a piece while they fit.
/// `buffer` is the number by which the parts name `record`.
std::vector<IndexPiece> index_pieces(std::span<const Part> parts, Index buffer, const IndexBuffer& record);

} // namespace meshc::pack
