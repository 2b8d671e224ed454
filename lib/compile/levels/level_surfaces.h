#pragma once

#include "lib/compile/levels/clip_poses.h"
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

    /// With the vertices as they are stored: not morphed, and a skin as it was bound.
    NearSurface at_rest(Index level) const;

    NearSurface in_pose(Index level, const ClipPoses& poses, Index pose) const;

private:
    /// `place(use, vertices)` gives the vertices' positions in model space.
    template <class Place>
    NearSurface gather_level(Index level, const Place& place) const;

    std::span<const Use> measured_uses(Index mesh) const;

    std::span<const LevelRange> mesh_ranges_;
    std::span<const PlacedMesh> placed_;
    std::span<const IndexedMesh> meshes_;
    bool has_every_use_;
};

} // namespace meshc
