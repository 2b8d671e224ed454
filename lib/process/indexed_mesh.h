#pragma once

#include "formats/scene/channel.h"

namespace meshc {

/// All the primitives of one material, as a list of indices.
struct Block {
    Index material = 0;
    Array<Index> indices;
    bool keeps_order = false;

    Index triangle_count() const { return count_of(indices) / 3; }
};

using Blocks = std::vector<Block>;

/// One level of detail of a mesh.
struct MeshLevel {
    Blocks blocks;
    /// If not empty, the level has no blocks of its own: it draws those of level 0, with `moved[v]` for each vertex v.
    Array<Index> moved{};
};

/// A mesh after dedup: levels of detail, finest first, over one pool of vertices.
struct IndexedMesh {
    Vertices vertices;
    std::vector<MeshLevel> levels;
    Index corners_per_primitive = 3; ///< 2 for a mesh of lines, and 1 for points.
};

/// Numbers the vertices of a pool 0, 1, 2 and so on, in the order in which they are asked for.
class Renumbering {
public:
    explicit Renumbering(std::size_t pool_size) : numbers_(pool_size, no_index) {}

    Index operator()(Index vertex) {
        if (numbers_[vertex] == no_index) {
            numbers_[vertex] = count_of(used_);
            used_.push_back(vertex);
        }
        return numbers_[vertex];
    }

    /// The pool's vertex for each number. Starts again from 0, at a cost that does not depend on the pool's size.
    Array<Index> finish() {
        for (const Index vertex : used_)
            numbers_[vertex] = no_index;
        return std::exchange(used_, {});
    }

private:
    Array<Index> numbers_;
    Array<Index> used_;
};

} // namespace meshc
