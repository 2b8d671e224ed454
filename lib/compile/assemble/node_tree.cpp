#include "lib/compile/assemble/node_tree.h"

namespace meshc {

// A parent comes before its children, so no stack is needed.
NodeOrder depth_first_order(const std::vector<Node>& nodes) {
    const Index count = count_of(nodes);
    NodeOrder order{
        .nodes = Array<Index>(count), .places = Array<Index>(count), .subtree_sizes = Array<Index>(count, 1)};
    for (Index node = count; node-- > 0;)
        if (nodes[node].parent != no_index)
            order.subtree_sizes[nodes[node].parent] += order.subtree_sizes[node];

    Array<Index> next_child_places(count);
    Index next_root_place = 0;
    for (Index node = 0; node < count; ++node) {
        const Index parent = nodes[node].parent;
        Index& place = parent == no_index ? next_root_place : next_child_places[parent];
        order.nodes[place] = node;
        order.places[node] = place;
        next_child_places[node] = place + 1;
        place += order.subtree_sizes[node];
    }
    return order;
}

BoxRuns::BoxRuns(std::span<const Box> boxes) : tree_(boxes.size()) {
    append(tree_, boxes);
    for (std::size_t entry = boxes.size(); entry-- > 1;) {
        tree_[entry] = tree_[2 * entry];
        tree_[entry].add(tree_[2 * entry + 1]);
    }
}

Box BoxRuns::around(std::size_t first, std::size_t end) const {
    const std::size_t count = tree_.size() / 2;
    MESHC_ASSERT(first <= end && end <= count);
    Box box;
    for (first += count, end += count; first < end; first /= 2, end /= 2) {
        if (first % 2 == 1)
            box.add(tree_[first++]);
        if (end % 2 == 1)
            box.add(tree_[--end]);
    }
    return box;
}

} // namespace meshc
