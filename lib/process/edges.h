#pragma once

#include "formats/scene/mesh.h"

namespace meshc {

/// The undirected edges of a mesh's polygons.
struct Edges {
    Array<Index> of_corners; ///< The edge from each corner to the next; `no_index` in lines and points.
    Array<Index> use_counts; ///< The number of polygon sides on each edge: 1 on an open edge.
};

Edges find_edges(const Mesh& mesh);

} // namespace meshc
