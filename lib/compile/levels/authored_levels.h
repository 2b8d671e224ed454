// Levels of detail that the artist made. Their objects go through the geometry stages like any others. Which level
// each belongs to is known only here.
#pragma once

#include "formats/scene/scene.h"
#include "lib/compile/levels/clip_poses.h"
#include "lib/compile/levels/levels.h"
#include "lib/compile/levels/moved_meshes.h"
#include "lib/compile/textures/compiled_materials.h"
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

    /// Lets moved meshes share their originals' indices, and with `geomorph` gives each vertex its target.
    /// `corner_vertices` is what dedup gave for each mesh. Gives one level if no coarser one is drawn. The levels'
    /// errors are left to `measure_authored_levels`.
    Levels build(std::span<const PlacedMesh> placed, std::vector<Array<Index>> corner_vertices, bool geomorph,
                 std::vector<IndexedMesh>& meshes) const;

private:
    std::vector<LevelRange> ranges_of(std::span<const PlacedMesh> placed) const;

    std::vector<NodePlacement> placements_;
    std::vector<LevelRange> group_ranges_{LevelRange{}}; ///< Group 0 is drawn in every level.
    std::vector<MovedMeshes> moved_meshes_;
};

/// Sets each level's errors: its largest distances from level 0, at rest or in any of the poses.
void measure_authored_levels(const Settings& settings, const CompiledMaterials& materials, const ClipPoses& poses,
                             std::span<const PlacedMesh> placed, std::span<const IndexedMesh> meshes, Levels& levels);

} // namespace meshc
