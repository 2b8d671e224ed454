#include "lib/inspect/canonical.h"

#include <algorithm>
#include <tuple>

namespace meshc {

void sort_vertices(pack::DecodedPart& part) {
    Vertices& vertices = part.vertices;
    std::sort(vertices.channels.begin(), vertices.channels.end(),
              [](const Channel& a, const Channel& b) { return std::tie(a.kind, a.set) < std::tie(b.kind, b.set); });
    const auto less = [&](Index a, Index b) {
        const Vec3 p = vertices.positions[a], q = vertices.positions[b];
        if (p != q)
            return std::tie(p.x, p.y, p.z) < std::tie(q.x, q.y, q.z);
        for (const Channel& channel : vertices.channels)
            if (const auto [x, y] = std::mismatch(channel.row(a), channel.row(a + 1), channel.row(b));
                x != channel.row(a + 1))
                return *x < *y;
        return false;
    };
    Array<Index> order = numbers_below(vertices.size()), numbers(vertices.size()), distinct;
    std::sort(order.begin(), order.end(), less);
    for (const Index vertex : order) {
        if (distinct.empty() || less(distinct.back(), vertex))
            distinct.push_back(vertex);
        numbers[vertex] = count_of(distinct) - 1;
    }
    for (Index& index : part.indices)
        index = numbers[index];
    vertices = gather(vertices, distinct);
}

std::vector<Corners> sorted_primitives(std::span<const Index> indices, Index size) {
    std::vector<Corners> primitives(indices.size() / size);
    for (std::size_t at = 0; at < primitives.size(); ++at) {
        const Index* const first = &indices[at * size];
        std::rotate_copy(first, std::min_element(first, first + size), first + size, primitives[at].begin());
    }
    std::sort(primitives.begin(), primitives.end());
    return primitives;
}

} // namespace meshc
