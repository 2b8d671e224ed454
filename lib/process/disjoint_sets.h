#pragma once

#include "formats/support/array.h"

#include <algorithm>

namespace meshc {

/// Union-find. The lowest member of a set stands for it.
class DisjointSets {
public:
    explicit DisjointSets(std::size_t count) : parents_(numbers_below(count)) {}

    Index find(Index member) {
        while (parents_[member] != member)
            member = parents_[member] = parents_[parents_[member]];
        return member;
    }

    void join(Index a, Index b) {
        const auto [low, high] = std::minmax({find(a), find(b)});
        parents_[high] = low;
    }

private:
    Array<Index> parents_;
};

} // namespace meshc
