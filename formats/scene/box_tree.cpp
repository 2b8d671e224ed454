#include "formats/scene/box_tree.h"

#include "formats/support/assert.h"
#include "formats/support/system/parallel.h"

#include <algorithm>
#include <bit>

namespace meshc {
namespace {

/// A node is crowded if its items' boxes have this many times the area of its own. In an even mesh, they have two to
/// six times as much.
constexpr double min_crowded_overlap = 16;

/// Of three of its six sides.
double area_of_box(const Box& box) {
    const Vec3d size = box.size();
    return size.x * size.y + size.y * size.z + size.z * size.x;
}

float median_of_three(float a, float b, float c) {
    return std::max(std::min(a, b), std::min(std::max(a, b), c));
}

/// Moves the `count` items with the lowest keys to the front. This is quickselect with a branch-free partition, which
/// is several times as fast as `std::nth_element`. It falls back on that if its pivots keep being poor.
template <class Item, class Key>
void select_lowest(std::span<Item> items, std::size_t count, const Key& key) {
    constexpr int max_poor_pivots = 8;
    int poor_pivots = 0;
    while (count > 0 && count < items.size()) {
        if (poor_pivots == max_poor_pivots) {
            const auto by_key = [&](const Item& a, const Item& b) { return key(a) < key(b); };
            std::nth_element(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(count), items.end(), by_key);
            return;
        }

        const std::size_t size = items.size();
        const float pivot = median_of_three(key(items[size / 7]), key(items[size / 2]), key(items[size * 5 / 6]));
        std::size_t low_count = move_to_front(items, [&](const Item& item) { return key(item) < pivot; });
        if (low_count == 0) {
            // The pivot is the lowest key, so split off the items that equal it. Any `count` of those will do.
            low_count = move_to_front(items, [&](const Item& item) { return key(item) <= pivot; });
            if (low_count >= count)
                return;
        }

        if (count <= low_count) {
            items = items.first(low_count);
        } else {
            items = items.subspan(low_count);
            count -= low_count;
        }
        const bool is_poor = items.size() > size / 8 * 7;
        if (is_poor)
            ++poor_pivots;
    }
}

} // namespace

BoxTree::BoxTree(std::span<const Box> boxes) : items_(boxes.size()) {
    for (Index item = 0; item < boxes.size(); ++item)
        items_[item] = {.center = boxes[item].center(), .number = item};
    build_nodes(boxes);
}

BoxTree::BoxTree(std::span<const Vec3> points, std::span<const Index> corners) : items_(corners.size() / 3) {
    MESHC_ASSERT(corners.size() % 3 == 0);
    std::vector<Box> boxes(items_.size());
    parallel_for(items_.size(), [&](Index triangle) {
        Vec3 sum(0);
        for (const Index point : corners.subspan(3 * triangle, 3)) {
            boxes[triangle].add(points[point]);
            sum += points[point];
        }
        // Triangles on one slanted edge can all have the same box, so only their centroids tell them apart.
        items_[triangle] = {.center = sum / 3.0F, .number = triangle};
    });
    build_nodes(boxes);
    add_oriented_boxes(points, corners);
}

void BoxTree::build_nodes(std::span<const Box> boxes) {
    const std::size_t max_leaves = std::bit_ceil(boxes.size() / max_leaf_size + 1);
    node_boxes_.resize(2 * max_leaves);
    is_crowded_.assign(node_boxes_.size(), 0);
    build(root(), boxes);
}

void BoxTree::add_oriented_boxes(std::span<const Vec3> points, std::span<const Index> corners) {
    if (std::ranges::find(is_crowded_, 1) == is_crowded_.end())
        return;
    first_oriented_.assign(node_boxes_.size(), no_index);
    std::vector<Node> nodes;
    list_nodes_to_orient(root(), nodes);

    Array<Index> triangles(items_.size());
    for (Index item = 0; item < items_.size(); ++item)
        triangles[item] = items_[item].number;
    oriented_boxes_.resize(nodes.size());
    parallel_for(nodes.size(), [&](Index index) {
        const Node node = nodes[index];
        oriented_boxes_[index] = OrientedBox(points, corners, std::span(triangles).subspan(node.begin, node.size()));
    });
}

void BoxTree::list_nodes_to_orient(Node node, std::vector<Node>& listed) {
    if (node.is_leaf())
        return;
    if (is_crowded_[node.number] != 0) {
        first_oriented_[node.number] = count_of(listed);
        listed.push_back(node.left());
        listed.push_back(node.right());
    }
    list_nodes_to_orient(node.left(), listed);
    list_nodes_to_orient(node.right(), listed);
}

double BoxTree::build(Node node, std::span<const Box> boxes) {
    MESHC_ASSERT(node.number < node_boxes_.size());
    Box& box = node_boxes_[node.number];
    if (node.is_leaf()) {
        double area = 0;
        for (Index item = node.begin; item < node.end; ++item) {
            const Box& item_box = boxes[items_[item].number];
            box.add(item_box);
            area += area_of_box(item_box);
        }
        return area;
    }

    split_at_median(node);
    const Node children[] = {node.left(), node.right()};
    double areas[2] = {};
    if (node.size() > items_per_task) {
        parallel_tasks(2, [&](Index side) { areas[side] = build(children[side], boxes); });
    } else {
        areas[0] = build(children[0], boxes);
        areas[1] = build(children[1], boxes);
    }
    box = node_boxes_[children[0].number];
    box.add(node_boxes_[children[1].number]);

    const double area = areas[0] + areas[1];
    is_crowded_[node.number] = area > min_crowded_overlap * area_of_box(box) ? 1 : 0;
    return area;
}

/// Orders a node's items so that its left child gets the lower half, along the axis on which they spread most.
void BoxTree::split_at_median(Node node) {
    // A sample of the items is enough to choose the axis.
    constexpr Index max_samples = 61;
    const Index step = 1 + node.size() / max_samples;
    Box centers;
    for (Index item = node.begin; item < node.end; item += step)
        centers.add(items_[item].center);
    const int axis = centers.longest_axis();

    const std::span<Item> items = std::span(items_).subspan(node.begin, node.size());
    select_lowest(items, node.left().size(), [axis](const Item& item) { return item.center[axis]; });
}

} // namespace meshc
