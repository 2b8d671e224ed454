#pragma once

#include "formats/support/array.h"

namespace meshc {

/// The vertices in order, in pieces, without most of their repeats. The first use of each is always kept. So whatever
/// must see first uses in order, on one thread, has much less to do.
std::vector<Array<Index>> without_most_repeats(std::span<const Index> vertices);

/// Gives the vertices of a pool the local indices 0, 1, 2 and so on, in order of first use.
class Renumbering {
public:
    explicit Renumbering(std::size_t pool_size) : local_indices_(pool_size, no_index) {}

    /// The vertex's local index, which is assigned now if it has none.
    Index operator()(Index vertex) {
        if (local_indices_[vertex] == no_index) {
            local_indices_[vertex] = count_of(used_);
            used_.push_back(vertex);
        }
        return local_indices_[vertex];
    }

    /// Replaces each vertex with its local index. It is the same as a loop over them, but uses all threads.
    void renumber(std::span<Index> vertices);

    /// Returns the pool's vertex for each local index, and starts again from 0. The cost does not depend on the size of
    /// the pool.
    Array<Index> finish();

private:
    Array<Index> local_indices_;
    Array<Index> used_;
};

} // namespace meshc
