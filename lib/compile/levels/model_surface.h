#pragma once

#include "lib/process/indexed_mesh.h"
#include "lib/process/placed_mesh.h"
#include "lib/process/simplify.h"

namespace meshc {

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
    std::vector<Transform> frames; ///< From each mesh's space into the surface's.
    float size = 1;                ///< The model's diagonal, which is one unit of the surface, in model units.
};

/// A mesh with several uses lies where the largest one puts it. The points of blocks with `kept_materials`
/// never move.
ModelSurface make_model_surface(std::span<const IndexedMesh> meshes, std::span<const PlacedMesh> placed,
                                const std::vector<bool>& kept_materials);

/// The transform of the use that makes a mesh largest.
Transform largest_use(const PlacedMesh& placed);

/// The normal in a wedge's values, or its change in a difference of them.
Vec3 wedge_normal(const WedgeValues& values);
/// The same for the UV, without the weight that it has there.
Vec2 wedge_uv(const WedgeValues& values);

} // namespace meshc
