#pragma once

#include "formats/scene/mesh.h"

namespace meshc {

struct Deduplicated {
    Vertices vertices; ///< In the order of their first corners.
    Array<Index> corner_vertices;
};

/// Makes one vertex of all the corners that are equal in position and in every channel.
Deduplicated deduplicate(const Mesh& mesh);

} // namespace meshc
