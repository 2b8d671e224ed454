#include "formats/scene/clip_error.h"

#include <bit>

namespace meshc {

float key_distance(pack::Property property, const pack::Float4& first, const pack::Float4& second) {
    const auto a = std::bit_cast<Vec4>(first);
    const auto b = std::bit_cast<Vec4>(second);
    if (property != pack::Property::rotation)
        return glm::distance(a, b);
    // A quaternion and its negation are the same rotation. Between near ones, the angle is twice the distance.
    return 2 * std::min(glm::distance(a, b), glm::distance(a, -b));
}

std::vector<double> find_clip_scales(std::size_t node_count, std::span<const Clip> clips) {
    std::vector<double> scales(node_count);
    for (const Clip& clip : clips) {
        for (const Track& track : clip.tracks) {
            if (track.property != pack::Property::scale)
                continue;
            for (const pack::Key& key : track.keys)
                for (const double factor : key.value)
                    scales[track.target] = std::max(scales[track.target], std::abs(factor));
        }
    }
    return scales;
}

TrackUnits::TrackUnits(const std::vector<Node>& nodes, std::span<const double> clip_scales, double model_size) {
    MESHC_ASSERT(clip_scales.size() == nodes.size());
    constexpr double shrunken_share = 0.1;     // A node that rests smaller is out of sight until a clip grows it.
    constexpr double min_parent_scale = 1e-30; // Avoids dividing by 0.
    std::vector<double> total_scales;          // The most that a node and those above it can magnify a length.
    for (Index index = 0; index < nodes.size(); ++index) {
        const Node& node = nodes[index];
        const double rest =
            std::max({glm::length(node.local[0]), glm::length(node.local[1]), glm::length(node.local[2])});
        const double largest = std::max(rest, clip_scales[index]);
        scale_units_.push_back(rest < shrunken_share * largest ? largest : rest);
        const double parent_scale = node.parent == no_index ? 1 : total_scales[node.parent];
        total_scales.push_back(parent_scale * largest);
        translation_units_.push_back(model_size / std::max(parent_scale, min_parent_scale));
    }
}

double TrackUnits::of(pack::Property property, Index target) const {
    if (property == pack::Property::translation)
        return translation_units_[target];
    return property == pack::Property::scale ? scale_units_[target] : 1;
}

} // namespace meshc
