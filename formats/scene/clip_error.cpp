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

double track_unit(pack::Property property, Index target, const std::vector<Node>& nodes,
                  std::span<const Transform> frames, double model_size) {
    if (property == pack::Property::weight || property == pack::Property::rotation)
        return 1;
    const Node& node = nodes[target];
    if (property == pack::Property::scale)
        return glm::length(node.local[0]);
    // A translation is in the parent's units.
    constexpr double min_parent_scale = 1e-30; // Avoids dividing by 0.
    const double parent_scale = node.parent == no_index ? 1 : glm::length(frames[node.parent][0]);
    return model_size / std::max(parent_scale, min_parent_scale);
}

} // namespace meshc
