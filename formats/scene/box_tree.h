#pragma once

#include "formats/scene/geometry.h"
#include "formats/scene/oriented_box.h"
#include "formats/support/array.h"

#include <queue>

namespace meshc {

/// A bounding volume hierarchy, for finding the items nearest to a point.
class BoxTree {
public:
    /// Item n is the one that `boxes[n]` bounds.
    explicit BoxTree(std::span<const Box> boxes);

    /// The items are triangles, and `corners` has three indices into `points` for each. Where their axis-aligned boxes
    /// overlap heavily, as those of long thin triangles do, the tree has oriented boxes as well.
    BoxTree(std::span<const Vec3> points, std::span<const Index> corners);

    /// Calls `visit(item)` for the items that may lie within a radius of `point`, roughly nearest first. Each call
    /// returns the squared radius for the rest of the search, or a negative number to end it.
    template <class Visit>
    void search(Vec3 point, float radius_squared, const Visit& visit) const {
        if (!oriented_boxes_.empty())
            search_best_first(point, radius_squared, visit);
        else if (!items_.empty())
            search_depth_first(root(), point, radius_squared, visit);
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

    void build_nodes(std::span<const Box> boxes);
    /// Returns the sum of the areas of the boxes of the node's items.
    double build(Node node, std::span<const Box> boxes);
    void split_at_median(Node node);

    void add_oriented_boxes(std::span<const Vec3> points, std::span<const Index> corners);
    /// Lists the children of the crowded nodes at and below `node`, and sets `first_oriented_` to their places.
    void list_nodes_to_orient(Node node, std::vector<Node>& listed);

    /// 0 for a point inside the node's box.
    float distance_squared(Node node, Vec3 point) const {
        const Box& box = node_boxes_[node.number];
        const Vec3 outside = glm::max(box.min - point, point - box.max);
        return squared_length(glm::max(outside, 0.0F));
    }

    template <class Visit>
    void search_leaf(Node leaf, float& radius_squared, const Visit& visit) const {
        for (Index item = leaf.begin; item < leaf.end; ++item) {
            if (!(radius_squared >= 0)) // Negated, so that a NaN ends the search too.
                return;
            radius_squared = visit(items_[item].number);
        }
    }

    template <class Visit>
    void search_depth_first(Node node, Vec3 point, float& radius_squared, const Visit& visit) const {
        if (node.is_leaf()) {
            search_leaf(node, radius_squared, visit);
            return;
        }
        const Node children[] = {node.left(), node.right()};
        const float distances[] = {distance_squared(children[0], point), distance_squared(children[1], point)};
        const Index nearer = distances[1] < distances[0] ? 1 : 0;
        for (const Index side : {nearer, 1 - nearer})
            if (distances[side] <= radius_squared)
                search_depth_first(children[side], point, radius_squared, visit);
    }

    struct QueuedNode {
        float distance_squared;
        Node node;

        /// A queue gives the greatest first: the nearest, and of equally near ones the deepest.
        bool operator<(const QueuedNode& other) const {
            if (distance_squared != other.distance_squared)
                return distance_squared > other.distance_squared;
            return node.number < other.node.number;
        }
    };

    /// Where boxes overlap, a depth-first search often starts in the wrong child, and then goes through much of it.
    /// This one costs more for each node, but opens none that is farther away than the nearest item.
    template <class Visit>
    void search_best_first(Vec3 point, float radius_squared, const Visit& visit) const {
        std::priority_queue<QueuedNode> queue;
        queue.push({0, root()});
        while (!queue.empty() && queue.top().distance_squared <= radius_squared) {
            const Node node = queue.top().node;
            queue.pop();
            if (node.is_leaf()) {
                search_leaf(node, radius_squared, visit);
                continue;
            }
            const Node children[] = {node.left(), node.right()};
            const Index first_oriented = first_oriented_[node.number];
            for (Index side = 0; side < 2; ++side) {
                float distance = distance_squared(children[side], point);
                if (distance <= radius_squared && first_oriented != no_index)
                    distance = std::max(distance, oriented_boxes_[first_oriented + side].distance_squared(point));
                if (distance <= radius_squared)
                    queue.push({distance, children[side]});
            }
        }
    }

    Array<Item> items_;
    std::vector<OrientedBox> oriented_boxes_; ///< Of the two children of each crowded node, in a tree of triangles.

    // Indexed by `Node::number`.
    std::vector<Box> node_boxes_;
    Array<unsigned char> is_crowded_; ///< Its items' boxes overlap so much that they hardly narrow a search.
    Array<Index> first_oriented_;     ///< Its left child's place in `oriented_boxes_`, or `no_index`.
};

} // namespace meshc
