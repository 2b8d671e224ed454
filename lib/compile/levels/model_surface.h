#pragma once

#include "lib/process/indexed_mesh.h"
#include "lib/process/placed_mesh.h"
#include "lib/process/simplify.h"

namespace meshc {

/// Level 0 of all the meshes of a model as one surface, so that triangles are spent where they matter most, and
/// meshes that meet stay joined.
struct ModelSurface {
    /// What stands for a UV or a colour in `WedgeValues`, beside a unit normal.
    static constexpr float color_scale = 4;
    static constexpr float uv_scale = 20;

    /// The wedges and triangles of one mesh's block.
    struct Stretch {
        Index mesh;
        Index material;
        Index end_wedge;
        Index end_triangle;
    };

    WedgeSurface surface;
    std::vector<Stretch> stretches;
    Array<Index> wedge_vertices; ///< In its mesh's pool.
    Array<Index> wedge_meshes;
    std::vector<Transform> frames; ///< From each mesh's space into the surface's.
    float size = 1;                ///< Model units in one of the surface's.
};

/// A mesh with several uses lies where the largest one puts it. The points of blocks with `kept_materials`
/// never move.
ModelSurface make_model_surface(std::span<const IndexedMesh> meshes, std::span<const PlacedMesh> placed,
                                const std::vector<bool>& kept_materials);

/// The transform of the use that makes a mesh largest.
Transform largest_use(const PlacedMesh& placed);

} // namespace meshc
