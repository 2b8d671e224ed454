#pragma once

#include "formats/support/array.h"

#include <algorithm>

namespace meshc {

/// Union-find with path halving.
class DisjointSets {
public:
    explicit DisjointSets(std::size_t count) : parents_(numbers_below(count)) {}

    /// The representative of the member's set, which is its lowest member.
    Index find(Index member) {
        while (parents_[member] != member) {
            const Index grandparent = parents_[parents_[member]];
            parents_[member] = grandparent;
            member = grandparent;
        }
        return member;
    }

    void join(Index a, Index b) {
        const Index root_a = find(a);
        const Index root_b = find(b);
        parents_[std::max(root_a, root_b)] = std::min(root_a, root_b);
    }

private:
    Array<Index> parents_;
};

} // namespace meshc
