#pragma once

#include "formats/pack/records.h"
#include "formats/scene/channel.h"

namespace meshc {

/// All the primitives of one material, as a list of indices.
struct Block {
    Index material = 0;
    Array<Index> indices;
    pack::Blend blend = pack::Blend::opaque; ///< Until a material is split by class, it may have a block for each.
    bool keeps_order = false;                ///< The primitives must be drawn in this order, as blended ones must.

    Index triangle_count() const { return count_of(indices) / 3; }
};

using Blocks = std::vector<Block>;

/// One level of detail of a mesh.
struct MeshLevel {
    Blocks blocks;
    /// A vertex remap. If it is not empty, the level has no blocks of its own: it draws those of level 0, with
    /// `moved[v]` in place of each vertex v.
    Array<Index> moved{};
};

/// A mesh after deduplication: levels of detail, finest first, over one pool of vertices.
struct IndexedMesh {
    Vertices vertices;
    std::vector<MeshLevel> levels;
    Index corners_per_primitive = 3; ///< 2 for a mesh of lines, and 1 for points.
};

} // namespace meshc
