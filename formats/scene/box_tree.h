#pragma once

#include "formats/scene/geometry.h"
#include "formats/support/array.h"

namespace meshc {

/// Finds the items nearest to a point, given a box round each.
class BoxTree {
public:
    explicit BoxTree(std::span<const Box> boxes);

    /// Calls `visit(item)` for the items that may lie within reach, roughly nearest first. Each call gives the square
    /// of the reach from then on; a negative one ends the search.
    template <class Visit>
    void search(Vec3 point, float reach_squared, const Visit& visit) const {
        if (!items_.empty())
            descend(1, 0, count_of(items_), point, reach_squared, visit);
    }

private:
    static constexpr Index leaf_size = 8;

    struct Item {
        Vec3 center;
        Index number;
    };

    void build(Index node, Index begin, Index end, std::span<const Box> boxes);

    float gap_squared(Index node, Vec3 point) const {
        return squared_length(glm::max(glm::max(nodes_[node].min - point, point - nodes_[node].max), 0.0F));
    }

    template <class Visit>
    void descend(Index node, Index begin, Index end, Vec3 point, float& reach_squared, const Visit& visit) const {
        if (end - begin <= leaf_size) {
            for (Index at = begin; at < end && reach_squared >= 0; ++at)
                reach_squared = visit(items_[at].number);
            return;
        }
        const Index middle = begin + (end - begin) / 2;
        const float gaps[] = {gap_squared(2 * node, point), gap_squared(2 * node + 1, point)};
        const Index nearer = gaps[1] < gaps[0] ? 1 : 0;
        for (const Index side : {nearer, 1 - nearer})
            if (gaps[side] <= reach_squared)
                descend(2 * node + side, side == 0 ? begin : middle, side == 0 ? middle : end, point, reach_squared,
                        visit);
    }

    Array<Item> items_;
    std::vector<Box> nodes_; ///< Node n has the children 2n and 2n + 1, which halve its items.
};

} // namespace meshc
