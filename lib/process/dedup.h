#pragma once

#include "formats/scene/mesh.h"

namespace meshc {

struct Deduplicated {
    Vertices vertices;            ///< In the order of their first corners.
    Array<Index> corner_vertices; ///< The vertex of each corner of the mesh.
};

/// Makes one vertex from each set of corners that are equal in position and in every channel.
Deduplicated deduplicate(const Mesh& mesh);

} // namespace meshc
