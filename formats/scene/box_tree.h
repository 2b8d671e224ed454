#pragma once

#include "formats/scene/geometry.h"
#include "formats/support/array.h"

namespace meshc {

/// A bounding volume hierarchy, for finding the items nearest to a point.
class BoxTree {
public:
    /// Item n is the one that `boxes[n]` bounds.
    explicit BoxTree(std::span<const Box> boxes);

    /// Calls `visit(item)` for the items that may lie within a radius of `point`, roughly nearest first. Each call
    /// returns the squared radius for the rest of the search, or a negative number to end it.
    template <class Visit>
    void search(Vec3 point, float radius_squared, const Visit& visit) const {
        if (!items_.empty())
            search_node(root(), point, radius_squared, visit);
    }

private:
    static constexpr Index max_leaf_size = 8;

    struct Item {
        Vec3 center;
        Index number;
    };

    /// The tree is implicit: node n has the children 2n and 2n + 1, which each take half of its items.
    struct Node {
        Index number;
        Index begin; ///< It has the items from `begin` up to `end`.
        Index end;

        Index size() const { return end - begin; }
        bool is_leaf() const { return size() <= max_leaf_size; }
        Index middle() const { return begin + size() / 2; }
        Node left() const { return {.number = 2 * number, .begin = begin, .end = middle()}; }
        Node right() const { return {.number = 2 * number + 1, .begin = middle(), .end = end}; }
    };

    Node root() const { return {.number = 1, .begin = 0, .end = count_of(items_)}; }

    void build(Node node, std::span<const Box> boxes);
    void split_at_median(Node node);

    /// 0 for a point inside the node's box.
    float distance_squared(Node node, Vec3 point) const {
        const Box& box = node_boxes_[node.number];
        const Vec3 outside = glm::max(box.min - point, point - box.max);
        return squared_length(glm::max(outside, 0.0F));
    }

    template <class Visit>
    void search_node(Node node, Vec3 point, float& radius_squared, const Visit& visit) const {
        if (node.is_leaf()) {
            for (Index item = node.begin; item < node.end; ++item) {
                if (!(radius_squared >= 0)) // Negated, so that a NaN ends the search too.
                    return;
                radius_squared = visit(items_[item].number);
            }
            return;
        }
        const Node children[] = {node.left(), node.right()};
        const float distances[] = {distance_squared(children[0], point), distance_squared(children[1], point)};
        const Index nearer = distances[1] < distances[0] ? 1 : 0;
        for (const Index side : {nearer, 1 - nearer})
            if (distances[side] <= radius_squared)
                search_node(children[side], point, radius_squared, visit);
    }

    Array<Item> items_;
    std::vector<Box> node_boxes_; ///< Indexed by `Node::number`.
};

} // namespace meshc
