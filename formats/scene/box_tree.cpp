#include "formats/scene/box_tree.h"

#include "formats/support/system/parallel.h"

#include <bit>

namespace meshc {
namespace {

/// Moves the `count` items with the lowest keys to the front. It is several times as fast as `std::nth_element`,
/// which it leaves the rest to once a pivot has been poor.
template <class Item, class Key>
void select_lowest(std::span<Item> items, std::size_t count, const Key& key) {
    const auto by_key = [&](const Item& a, const Item& b) { return key(a) < key(b); };
    for (int poor_pivots = 0; count > 0 && count < items.size() && poor_pivots < 8;) {
        const float a = key(items[items.size() / 7]), b = key(items[items.size() / 2]),
                    c = key(items[items.size() * 5 / 6]);
        const float pivot = std::max(std::min(a, b), std::min(std::max(a, b), c));
        std::size_t low = move_to_front(items, [&](const Item& item) { return key(item) < pivot; });
        if (low == 0 && (low = move_to_front(items, [&](const Item& item) { return key(item) <= pivot; })) >= count)
            return;
        const std::size_t before = items.size();
        items = count <= low ? items.first(low) : items.subspan(low);
        count -= count <= low ? 0 : low;
        poor_pivots += items.size() > before / 8 * 7 ? 1 : 0;
    }
    if (count > 0 && count < items.size())
        std::nth_element(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(count), items.end(), by_key);
}

} // namespace

BoxTree::BoxTree(std::span<const Box> boxes)
    : items_(boxes.size()), nodes_(2 * std::bit_ceil(boxes.size() / leaf_size + 1)) {
    for (Index item = 0; item < boxes.size(); ++item)
        items_[item] = {boxes[item].center(), item};
    build(1, 0, count_of(boxes), boxes);
}

void BoxTree::build(Index node, Index begin, Index end, std::span<const Box> boxes) {
    if (end - begin <= leaf_size) {
        for (Index at = begin; at < end; ++at)
            nodes_[node].add(boxes[items_[at].number]);
        return;
    }
    Box centers;
    for (Index at = begin; at < end; at += 1 + (end - begin) / 61)
        centers.add(items_[at].center);
    const int axis = centers.longest_axis();
    const Index middle = begin + (end - begin) / 2;
    select_lowest(std::span(items_).subspan(begin, end - begin), middle - begin,
                  [=](const Item& item) { return item.center[axis]; });
    const auto build_half = [&](Index side) {
        build(2 * node + side, side == 0 ? begin : middle, side == 0 ? middle : end, boxes);
    };
    if (end - begin > items_per_task) {
        parallel_tasks(2, build_half);
    } else {
        build_half(0);
        build_half(1);
    }
    nodes_[node] = nodes_[2 * node];
    nodes_[node].add(nodes_[2 * node + 1]);
}

} // namespace meshc
