#pragma once

#include "lib/compile/levels/clip_poses.h"
#include "lib/compile/settings.h"
#include "lib/compile/textures/compiled_materials.h"
#include "lib/process/indexed_mesh.h"
#include "lib/process/placed_mesh.h"
#include "lib/process/wedge_surface.h"

namespace meshc {

/// What a model's surface is made from.
struct SurfaceSource {
    std::span<const IndexedMesh> meshes;
    std::span<const PlacedMesh> placed;
    const CompiledMaterials& materials;
    const ClipPoses& poses;
    Index pose_count; ///< How many of the poses to use.
};

/// Level 0 of all the meshes of a model as one surface, so that triangles are spent where they matter most, and
/// meshes that meet stay joined. Its wedges and triangles are in order of mesh, then of block.
struct ModelSurface {
    /// The wedges and triangles of one block of one mesh.
    struct BlockRange {
        Index mesh;
        Index material;
        pack::Blend blend;
        Index first_wedge;
        Index end_wedge;
        Index end_triangle;
    };

    WedgeSurface surface;
    std::vector<BlockRange> blocks;
    Array<Index> wedge_vertices; ///< Each wedge's vertex, in its mesh.
    Array<Index> wedge_meshes;
    Array<Index> first_wedges;     ///< The first wedge at each point.
    std::vector<Transform> frames; ///< From each mesh's space into the surface's.
    float size = 1;                ///< The model's diagonal, which is one unit of the surface, in model units.
    Transform model_to_surface = identity_transform;

    /// Takes a step from the surface's space into a mesh's. It is zero if the mesh's frame flattens it.
    glm::dmat3 step_to_mesh(Index mesh) const;
};

/// A mesh with several uses lies where the largest one puts it.
ModelSurface make_model_surface(const Settings& settings, const SurfaceSource& source);

/// The use that makes a mesh largest, at rest or in a pose.
const Use& largest_use(const PlacedMesh& placed);
const Use& largest_use(const PlacedMesh& placed, const ClipPoses& poses, Index pose);

} // namespace meshc
