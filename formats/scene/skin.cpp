#include "formats/scene/skin.h"

#include <algorithm>

namespace meshc {

float bind_points(std::vector<Influence> influences, Mesh& mesh, Index most) {
    erase_channels(mesh.point_channels, {ChannelKind::joints, ChannelKind::weights});
    ensure_channel(mesh.point_channels, ChannelKind::joints, 0, mesh.points.size());
    Channel& weights = ensure_channel(mesh.point_channels, ChannelKind::weights, 0, mesh.points.size());
    Channel& joints = *find_channel(mesh.point_channels, ChannelKind::joints);

    std::erase_if(influences, [](const Influence& each) { return !(each.weight > 0 && each.weight < 1e18F); });
    std::sort(influences.begin(), influences.end(), [](auto& a, auto& b) {
        return std::tie(a.point, b.weight, a.joint) < std::tie(b.point, a.weight, b.joint);
    });
    float most_dropped = 0;
    for (std::size_t first = 0, end = 0; first < influences.size(); first = end) {
        const Index point = influences[first].point;
        float kept = 0, all = 0;
        for (; end < influences.size() && influences[end].point == point; ++end) {
            all += influences[end].weight;
            kept = end - first < most ? all : kept;
        }
        for (std::size_t slot = 0; slot < 4; ++slot) { // An unused slot names the first joint again.
            const bool used = slot < std::min<std::size_t>(most, end - first);
            joints.row(point)[slot] = static_cast<float>(influences[first + (used ? slot : 0)].joint);
            weights.row(point)[slot] = used ? influences[first + slot].weight / kept : 0;
        }
        most_dropped = std::max(most_dropped, 1 - kept / all);
    }
    return most_dropped;
}

void warn_of_dropped_weights(float share, const std::string& object, Diagnostics& diagnostics) {
    if (share > 0.01F)
        diagnostics.warn(
            "weights-dropped",
            fmt::format(
                "\"{}\" has vertices with more bones than are kept, and they lose up to {:.0f} % of their weight",
                object, 100 * share));
}

std::vector<Influence> influences_of(const Mesh& mesh) {
    const Channel *joints = find_channel(mesh.point_channels, ChannelKind::joints),
                  *weights = find_channel(mesh.point_channels, ChannelKind::weights);
    std::vector<Influence> influences;
    for (Index at = 0; weights != nullptr && at < weights->values.size(); ++at)
        if (weights->values[at] > 0)
            influences.push_back({at / 4, static_cast<Index>(joints->values[at]), weights->values[at]});
    return influences;
}

void bind_loose_points(const Joint& joint, Mesh& mesh, Rig& rig) {
    ensure_channel(mesh.point_channels, ChannelKind::joints, 0, mesh.points.size());
    Channel& weights = ensure_channel(mesh.point_channels, ChannelKind::weights, 0, mesh.points.size());
    Channel& joints = *find_channel(mesh.point_channels, ChannelKind::joints);
    const Index number = count_of(rig.joints);
    for (Index point = 0; point < mesh.points.size(); ++point) {
        if (weights.row(point)[0] > 0)
            continue;
        rig.joints.resize(number + 1, joint);
        joints.put(point, Vec4(static_cast<float>(number)));
        weights.put(point, {1, 0, 0, 0});
    }
}

} // namespace meshc
