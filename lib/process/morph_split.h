// A dense morph stream covers every vertex of its batch, so it pays to part the primitives that different morphs move.
#pragma once

#include "lib/process/batches.h"

namespace meshc {

/// What one more draw call must save.
inline constexpr std::int64_t min_bytes_saved_by_draw = 16384;
inline constexpr std::size_t max_morph_pieces = 16;

/// Cuts a batch of list draws into at most `max_morph_pieces`, where each further one makes the vertices and dense
/// morph streams smaller by `min_bytes_saved_by_draw`. Each piece keeps the order of its primitives. `vertices` is the
/// mesh's pool, and `vertex_size` the bytes that one takes without its morphs.
std::vector<Batch> split_by_morphs(const Vertices& vertices, Index corners_per_primitive, Index vertex_size,
                                   const Batch& batch);

} // namespace meshc
