#include "formats/support/renumbering.h"

#include "formats/support/system/parallel.h"

#include <array>

namespace meshc {
namespace {

/// In a mesh, most repeats come soon after the use before.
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

std::vector<Array<Index>> without_most_repeats(std::span<const Index> vertices) {
    return map_ranges(vertices.size(), [&](Index begin, Index end) {
        return without_recent_repeats(vertices.subspan(begin, end - begin));
    });
}

void Renumbering::renumber(std::span<Index> vertices) {
    if (used_.empty())
        used_.reserve(std::min(vertices.size(), local_indices_.size()));
    if (vertices.size() <= items_per_task) {
        for (Index& vertex : vertices)
            vertex = (*this)(vertex);
        return;
    }

    for (const Array<Index>& piece : without_most_repeats(vertices))
        for (const Index vertex : piece)
            (*this)(vertex);
    parallel_for(vertices.size(), [&](Index at) { vertices[at] = local_indices_[vertices[at]]; });
}

Array<Index> Renumbering::finish() {
    for (const Index vertex : used_)
        local_indices_[vertex] = no_index;
    return std::exchange(used_, {});
}

} // namespace meshc
