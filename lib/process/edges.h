#pragma once

#include "formats/scene/mesh.h"

namespace meshc {

/// The edges of a mesh's polygons. An edge joins two points, whichever way its polygons run along it.
struct Edges {
    Array<Index> of_corners; ///< The edge from each corner to the next; `no_index` in lines and points.
    Array<Index> use_counts; ///< Polygon sides on each edge: 1 on an open edge.
};

Edges find_edges(const Mesh& mesh);

} // namespace meshc
