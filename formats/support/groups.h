#pragma once

#include "formats/support/array.h"

namespace meshc {

/// The numbers 0 to n-1, sorted into groups by a key; each group keeps its numbers in ascending order.
struct Groups {
    Array<Index> starts;
    Array<Index> members;

    Index size() const { return count_of(starts) - 1; }
    std::span<const Index> operator[](std::size_t key) const {
        return {members.data() + starts[key], members.data() + starts[key + 1]};
    }
};

/// A counting sort, on all threads. Every key must be below `key_count`.
Groups group_by(std::span<const Index> keys, std::size_t key_count);

} // namespace meshc
