#pragma once

#include "formats/scene/scene.h"
#include "lib/compile/settings.h"

namespace meshc {

/// One appearance of a mesh in the model.
struct Use {
    Index node = no_index;
    Transform transform = identity_transform; ///< From the mesh's space into the model's. It never mirrors.
};

struct PlacedMesh {
    Mesh mesh;
    std::vector<Use> uses;
    LevelRange levels{};
    Index moves = no_index; ///< The mesh of level 0 that this one is, with its points moved.
};

/// Takes the meshes out of the scene and puts them in model space, after `--scale` and `--up`, which the root nodes
/// take on too. A mesh that several nodes use stays in its own space, with one copy for the uses that mirror it.
std::vector<PlacedMesh> place_meshes(const Settings& settings, Scene& scene);

} // namespace meshc
