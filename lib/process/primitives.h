// Converting indexed lists to the draws that the settings and the device need.
#pragma once

#include "lib/process/batches.h"

namespace meshc {

/// Reverses the triangles of an indexed list. Lines and points are left as they are.
void flip_winding(Draw& list);

/// Converts an indexed triangle list to one strip, joined by degenerate triangles. Lines and points are left as they
/// are. `vertex_count` is that of the draw's batch.
void make_strip(Draw& list, Index vertex_count, bool keep_order);

/// Splits each draw that has more than `max_primitives`. The draws must be indexed. The parts of a split draw need
/// `count_triangles` afterwards.
void split_draws(Batch& batch, Index max_primitives);

/// A batch for each indexed draw, with a vertex for each of its corners and no indices.
std::vector<Batch> without_indices(const Batch& batch);

/// Sets each draw's `triangle_count` to the number of its triangles that have three different positions.
void count_triangles(Batch& batch, std::span<const Vec3> positions);

} // namespace meshc
