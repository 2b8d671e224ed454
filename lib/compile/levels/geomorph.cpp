#include "lib/compile/levels/geomorph.h"

#include <algorithm>

namespace meshc {

bool has_geomorph_layer(const Vertices& vertices, Index layer) {
    return find_channel(vertices.channels, ChannelKind::next_position, layer) != nullptr;
}

void add_geomorph_layer(Vertices& vertices, Index layer) {
    if (has_geomorph_layer(vertices, layer))
        return;
    Channel next_positions(ChannelKind::next_position, layer, vertices.size());
    std::copy(vertices.positions.begin(), vertices.positions.end(), next_positions.as<Vec3>().begin());
    vertices.channels.push_back(std::move(next_positions));

    const Channel* normals = find_channel(vertices.channels, ChannelKind::normal);
    if (normals == nullptr)
        return;
    Channel next_normals(ChannelKind::next_normal, layer);
    next_normals.values = normals->values;
    vertices.channels.push_back(std::move(next_normals));
}

void aim_at_vertex(Vertices& vertices, Index layer, Index vertex, Index target) {
    Channel* next_positions = find_channel(vertices.channels, ChannelKind::next_position, layer);
    next_positions->as<Vec3>()[vertex] = vertices.positions[target];

    Channel* next_normals = find_channel(vertices.channels, ChannelKind::next_normal, layer);
    if (next_normals == nullptr)
        return;
    const Channel* normals = find_channel(vertices.channels, ChannelKind::normal);
    next_normals->put(vertex, normals->get(target));
}

} // namespace meshc
