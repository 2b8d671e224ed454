#include "formats/support/renumbering.h"

#include "formats/support/system/parallel.h"

#include <array>

namespace meshc {
namespace {

/// Keeps the order, and the first use of every vertex. Most later uses in a mesh come soon after an earlier one.
Array<Index> without_recent_repeats(std::span<const Index> vertices) {
    std::array<Index, 4096> recent;
    recent.fill(no_index);
    Array<Index> kept(vertices.size());
    std::size_t count = 0;
    for (const Index vertex : vertices) {
        // Every vertex is written and only new ones are counted, since a branch here could not be predicted.
        Index& slot = recent[vertex % recent.size()];
        kept[count] = vertex;
        count += slot != vertex ? 1 : 0;
        slot = vertex;
    }
    return {kept.data(), kept.data() + count};
}

} // namespace

void Renumbering::assign_in_order(std::span<const Index> vertices) {
    for (const Index vertex : vertices)
        (*this)(vertex);
}

void Renumbering::renumber(std::span<Index> vertices) {
    if (vertices.size() <= items_per_task) {
        for (Index& vertex : vertices)
            vertex = (*this)(vertex);
        return;
    }

    // Only the first uses need to be taken in order, so the threads first remove most of the others.
    const std::vector<Array<Index>> candidates = map_ranges(vertices.size(), [&](Index begin, Index end) {
        return without_recent_repeats(vertices.subspan(begin, end - begin));
    });
    if (used_.empty())
        used_.reserve(std::min(vertices.size(), local_indices_.size()));
    for (const Array<Index>& range : candidates)
        assign_in_order(range);
    parallel_for(vertices.size(), [&](Index at) { vertices[at] = local_indices_[vertices[at]]; });
}

Array<Index> Renumbering::finish() {
    for (const Index vertex : used_)
        local_indices_[vertex] = no_index;
    return std::exchange(used_, {});
}

} // namespace meshc
