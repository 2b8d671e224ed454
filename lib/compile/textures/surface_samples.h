// Points that are spread evenly over the surface that some materials cover.
#pragma once

#include "formats/scene/scene.h"
#include "lib/process/indexed_mesh.h"
#include "lib/process/placed_mesh.h"

namespace meshc {

/// One material's use of a texture.
struct TexturedMaterial {
    Index material;
    const TextureUse* use;
};

/// Each stands for the same area of surface.
struct SurfaceSample {
    Vec2 place;    ///< In the image, from 0 to 1: the UV after wrapping.
    float density; ///< Area in the image for each unit of area of a model whose diagonal is 1.
    Vec2 extent;   ///< The width and height of its triangle's UVs; 1 if it has none.

    /// The index of the texel under it, in an image of this size.
    std::size_t texel_index(Index width, Index height) const;

    /// How many texels of such an image would span the model's diagonal here.
    float texels_per_diagonal(Index width, Index height) const;
};

class SurfaceSampler {
public:
    /// It refers to the finest level of each mesh, which must not change while it lives.
    SurfaceSampler(std::span<const PlacedMesh> placed, std::span<const IndexedMesh> meshes, Index material_count);

    /// About `count` samples, or none if the materials have no area. Several threads may call it at once.
    std::vector<SurfaceSample> sample(std::span<const TexturedMaterial> materials, Index count) const;

private:
    struct Patch {
        const Vertices* vertices;
        const Block* block;
        double area_scale; ///< From the mesh's space to that of a model whose diagonal is 1.
        double use_count;

        double area_of(Index triangle) const;
    };

    std::vector<std::vector<Patch>> patches_; ///< By material.
};

} // namespace meshc
