#include "formats/scene/box_tree.h"

#include "formats/support/assert.h"
#include "formats/support/system/parallel.h"

#include <algorithm>
#include <bit>

namespace meshc {
namespace {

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
    const std::size_t max_leaves = std::bit_ceil(boxes.size() / max_leaf_size + 1);
    node_boxes_.resize(2 * max_leaves);
    for (Index item = 0; item < boxes.size(); ++item)
        items_[item] = {.center = boxes[item].center(), .number = item};
    build(root(), boxes);
}

void BoxTree::build(Node node, std::span<const Box> boxes) {
    MESHC_ASSERT(node.number < node_boxes_.size());
    Box& box = node_boxes_[node.number];
    if (node.is_leaf()) {
        for (Index item = node.begin; item < node.end; ++item)
            box.add(boxes[items_[item].number]);
        return;
    }

    split_at_median(node);
    const Node children[] = {node.left(), node.right()};
    if (node.size() > items_per_task) {
        parallel_tasks(2, [&](Index side) { build(children[side], boxes); });
    } else {
        build(children[0], boxes);
        build(children[1], boxes);
    }
    box = node_boxes_[children[0].number];
    box.add(node_boxes_[children[1].number]);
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
