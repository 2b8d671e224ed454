#pragma once

#include "formats/scene/scene.h"

namespace meshc {

/// A model's nodes in depth-first order, in which each subtree is a run of consecutive places.
struct NodeOrder {
    Array<Index> nodes;         ///< By place.
    Array<Index> places;        ///< By node.
    Array<Index> subtree_sizes; ///< By node; each counts the node itself.
};

NodeOrder depth_first_order(const std::vector<Node>& nodes);

/// Gives the box around any run of a list of boxes in logarithmic time. It is a segment tree.
class BoxRuns {
public:
    explicit BoxRuns(std::span<const Box> boxes);

    /// Of the boxes from `first` up to `end`.
    Box around(std::size_t first, std::size_t end) const;

private:
    std::vector<Box> tree_; ///< Its second half is the list. Before that, entry n is around entries 2n and 2n + 1.
};

} // namespace meshc
