#pragma once

#include "formats/scene/mesh.h"

namespace meshc {

/// One appearance of a mesh in the model.
struct Use {
    Index node = no_index;
    Transform transform = identity_transform; ///< From the mesh's space into the model's. It never mirrors.
};

/// A mesh that has left its scene. With one use, it is in model space.
struct PlacedMesh {
    Mesh mesh;
    std::vector<Use> uses;
    Index group = 0; ///< That of its nodes' placements.
};

/// What becomes of the meshes of one node.
struct NodePlacement {
    Index anchor = no_index; ///< The node that they move with, which is usually their own.
    Index group = 0;         ///< Meshes of different groups are never merged or instanced together.
};

} // namespace meshc
