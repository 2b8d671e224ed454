// An order for vertices and primitives that depends only on what is drawn.
#pragma once

#include "formats/packing/decode.h"

namespace meshc {

/// Sorts the channels by kind and the vertices by value, and joins equal vertices.
void sort_vertices(pack::DecodedPart& part);

/// A line or a point leaves the last ones 0.
using Corners = std::array<Index, 3>;

/// The primitives of `size` corners each, sorted, each starting at its lowest corner.
std::vector<Corners> sorted_primitives(std::span<const Index> indices, Index size);

} // namespace meshc
