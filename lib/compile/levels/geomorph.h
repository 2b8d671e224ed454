// Where each vertex goes in the next level. Levels that share vertices keep their targets in separate layers.
#pragma once

#include "formats/scene/channel.h"

namespace meshc {

/// Adds the layer if it is missing, with every vertex staying as it is.
inline void add_geomorph_layer(Vertices& vertices, Index layer) {
    if (find_channel(vertices.channels, ChannelKind::next_position, layer) != nullptr)
        return;
    const std::span<Vec3> positions =
        vertices.channels.emplace_back(ChannelKind::next_position, layer, vertices.size()).as<Vec3>();
    std::copy(vertices.positions.begin(), vertices.positions.end(), positions.begin());
    if (const Channel* normals = find_channel(vertices.channels, ChannelKind::normal)) {
        Array<float> values = normals->values;
        vertices.channels.emplace_back(ChannelKind::next_normal, layer).values = std::move(values);
    }
}

inline void aim_at_vertex(Vertices& vertices, Index layer, Index vertex, Index target) {
    find_channel(vertices.channels, ChannelKind::next_position, layer)->as<Vec3>()[vertex] = vertices.positions[target];
    if (Channel* normals = find_channel(vertices.channels, ChannelKind::next_normal, layer))
        normals->put(vertex, find_channel(vertices.channels, ChannelKind::normal)->get(target));
}

} // namespace meshc
