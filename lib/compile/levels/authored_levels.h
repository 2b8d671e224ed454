// Levels of detail that the artist made. Their objects go through the geometry stages like any others. Which level
// each belongs to is known only here.
#pragma once

#include "formats/scene/scene.h"
#include "lib/compile/levels/levels.h"
#include "lib/compile/levels/moved_meshes.h"
#include "lib/process/indexed_mesh.h"
#include "lib/process/placed_mesh.h"

namespace meshc {

class AuthoredLevels {
public:
    /// Finds the levels that the scene's nodes are named as. Then adds each of `level_models` to the scene, as the
    /// level after the last.
    AuthoredLevels(Scene& scene, std::vector<Scene> level_models);

    bool empty() const { return group_ranges_.size() == 1; }

    /// For each node. Nodes that are drawn in the same levels form a group, and a coarser level moves with its
    /// original.
    std::span<const NodePlacement> placements() const { return placements_; }

    /// Finds the meshes that are an original with its points moved, and cuts both into the same triangles.
    void match_meshes(std::vector<PlacedMesh>& placed);

    /// Measures the levels at rest and in the poses of the scene's clips, lets moved meshes share their originals'
    /// indices, and with `geomorph` gives each vertex its target. `corner_vertices` is what dedup gave for each mesh.
    /// Gives one level if no coarser one is drawn.
    Levels build(const Scene& scene, std::span<const PlacedMesh> placed, std::vector<Array<Index>> corner_vertices,
                 bool geomorph, std::vector<IndexedMesh>& meshes) const;

private:
    std::vector<LevelRange> ranges_of(std::span<const PlacedMesh> placed) const;

    std::vector<NodePlacement> placements_;
    std::vector<LevelRange> group_ranges_{LevelRange{}}; ///< Group 0 is drawn in every level.
    std::vector<MovedMeshes> moved_meshes_;
};

} // namespace meshc
