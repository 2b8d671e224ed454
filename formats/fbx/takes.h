// Which curves each take has for which properties. Version 7 calls a take an animation stack.
#pragma once

#include "formats/fbx/animated.h"
#include "formats/fbx/omissions.h"

namespace meshc::fbx {

/// An element's number, and the name of one of its properties.
using PropertyKey = std::pair<Index, std::string_view>;

struct Take {
    std::string name;
    double start = 0; ///< In seconds on the file's timeline.
    double stop = 0;  ///< Not before `start`.
    std::map<PropertyKey, std::vector<LayerCurves>> properties{};

    /// `saved` is its value where the take has no curves for it.
    AnimatedProperty property(const Element& owner, std::string_view property_name, Vec3d saved) const;
};

struct Animation {
    std::vector<Take> takes;
    std::map<const Record*, Curve> curves; ///< The takes point to these.
    double frames_per_second = 30;
};

Animation read_animation(const Document& document, Omissions& omissions);

} // namespace meshc::fbx
