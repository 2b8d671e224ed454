#pragma once

#include "lib/compile/levels/clip_poses.h"
#include "lib/compile/textures/compiled_materials.h"
#include "lib/process/depth_views.h"
#include "lib/process/indexed_mesh.h"
#include "lib/process/surface_distance.h"

namespace meshc {

/// Gathers all the triangles that a level draws into one surface in model space. Every use of a mesh is there, unless
/// the copies would be too many to measure; then each mesh has only its largest use.
class LevelSurfaces {
public:
    /// `mesh_ranges` has the levels that draw each mesh's finest form. In any other level a mesh has the form that its
    /// `levels` give it, if any. All three must outlive this object.
    LevelSurfaces(std::span<const LevelRange> mesh_ranges, std::span<const PlacedMesh> placed,
                  std::span<const IndexedMesh> meshes);

    /// `pose` is `no_index` for the vertices as they are stored: not morphed, and a skin as it was bound.
    Array<Vec3> points(Index level, const ClipPoses& poses, Index pose) const;

    NearSurface surface(Index level, const ClipPoses& poses, Index pose) const;

    /// The triangles of level 0 that hide what is behind them, over its `points`. There are none unless every use is
    /// there, since a mesh that is hidden in one use may show in another.
    Occluders occluders(const CompiledMaterials& materials) const;

private:
    /// Calls `visit(mesh, form, use, first_point)` for each use of each mesh that the level draws.
    template <class Visit>
    void for_each_use(Index level, const Visit& visit) const;

    std::span<const Use> measured_uses(Index mesh) const;

    std::span<const LevelRange> mesh_ranges_;
    std::span<const PlacedMesh> placed_;
    std::span<const IndexedMesh> meshes_;
    bool has_every_use_;
};

} // namespace meshc
