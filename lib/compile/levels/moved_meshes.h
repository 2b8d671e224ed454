// An authored level that has its original's faces, and only moves their points, can share the original's indices.
#pragma once

#include "lib/compile/levels/levels.h"
#include "lib/process/indexed_mesh.h"
#include "lib/process/placed_mesh.h"

namespace meshc {

/// A mesh of level 0, and the meshes of coarser levels that have the same triangles, corner for corner.
struct MovedMeshes {
    Index original = 0;
    std::vector<Index> copies{};
    Mesh faces{}; ///< The triangles and their materials, without points or channels.
};

/// `ranges` has each mesh's levels. The meshes that match are cut into triangles, each copy as its original is.
std::vector<MovedMeshes> find_moved_meshes(std::span<const LevelRange> ranges, std::vector<PlacedMesh>& placed);

/// Makes each copy a level of the original, and leaves the copy empty. `corner_vertices` is what dedup gave for
/// each mesh.
void share_indices(const MovedMeshes& moved, const Levels& levels, std::span<const Array<Index>> corner_vertices,
                   std::vector<IndexedMesh>& meshes);

} // namespace meshc
