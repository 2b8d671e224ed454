#include "lib/inspect/canonical.h"

#include "formats/support/assert.h"

#include <algorithm>
#include <tuple>

namespace meshc {
namespace {

bool channel_precedes(const Channel& a, const Channel& b) {
    return std::tie(a.kind, a.set) < std::tie(b.kind, b.set);
}

/// Compares the positions, then each channel in turn.
bool vertex_precedes(const Vertices& vertices, Index a, Index b) {
    const Vec3 position_a = vertices.positions[a];
    const Vec3 position_b = vertices.positions[b];
    if (position_a != position_b)
        return std::tie(position_a.x, position_a.y, position_a.z) < std::tie(position_b.x, position_b.y, position_b.z);

    for (const Channel& channel : vertices.channels) {
        const float* row_a = channel.row(a);
        const float* row_b = channel.row(b);
        for (Index component = 0; component < channel.width; ++component)
            if (row_a[component] != row_b[component])
                return row_a[component] < row_b[component];
    }
    return false;
}

} // namespace

void sort_vertices(pack::DecodedPart& part) {
    Vertices& vertices = part.vertices;
    std::sort(vertices.channels.begin(), vertices.channels.end(), channel_precedes);

    Array<Index> order = numbers_below(vertices.size());
    std::sort(order.begin(), order.end(), [&](Index a, Index b) { return vertex_precedes(vertices, a, b); });

    Array<Index> distinct;
    Array<Index> remap(vertices.size());
    for (const Index vertex : order) {
        if (distinct.empty() || vertex_precedes(vertices, distinct.back(), vertex))
            distinct.push_back(vertex);
        remap[vertex] = count_of(distinct) - 1;
    }
    for (Index& index : part.indices)
        index = remap[index];
    vertices = gather(vertices, distinct);
}

std::vector<Corners> sorted_primitives(std::span<const Index> indices, Index corners_per_primitive) {
    MESHC_ASSERT(corners_per_primitive >= 1 && corners_per_primitive <= 3);
    MESHC_ASSERT(indices.size() % corners_per_primitive == 0);

    std::vector<Corners> primitives(indices.size() / corners_per_primitive);
    for (std::size_t primitive = 0; primitive < primitives.size(); ++primitive) {
        const auto corners = indices.subspan(primitive * corners_per_primitive, corners_per_primitive);
        const auto lowest = std::min_element(corners.begin(), corners.end());
        std::rotate_copy(corners.begin(), lowest, corners.end(), primitives[primitive].begin());
    }
    std::sort(primitives.begin(), primitives.end());
    return primitives;
}

} // namespace meshc
