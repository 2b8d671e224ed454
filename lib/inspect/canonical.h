// An order for vertices and primitives that depends only on what is drawn.
#pragma once

#include "formats/packing/decode.h"

#include <array>
#include <span>
#include <vector>

namespace meshc {

/// Sorts the channels by kind and the vertices by value, and merges equal vertices.
void sort_vertices(pack::DecodedPart& part);

/// The vertex indices of one primitive. A line or a point leaves the unused ones 0.
using Corners = std::array<Index, 3>;

/// The primitives of an index list, sorted, each rotated to start at its lowest index.
std::vector<Corners> sorted_primitives(std::span<const Index> indices, Index corners_per_primitive);

} // namespace meshc
