// From lists to the draws that the settings and the device ask for.
#pragma once

#include "lib/process/batches.h"

namespace meshc {

void flip_winding(Draw& list);

/// Makes one strip of a triangle list, joined by triangles that repeat a vertex.
void make_strip(Draw& list, Index vertex_count, bool keep_order);

/// Cuts the draws that have more primitives than this.
void cut_draws(Batch& batch, Index most_primitives);

/// A batch for each draw, with a vertex for each of its corners and no indices.
std::vector<Batch> without_indices(const Batch& batch);

/// Counts each draw's triangles that have three different positions.
void count_triangles(Batch& batch, std::span<const Vec3> positions);

} // namespace meshc
