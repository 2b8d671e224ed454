// A property's value in a take: its saved value, under the curves of each animation layer.
#pragma once

#include "formats/fbx/curve.h"
#include "formats/scene/geometry.h"

#include <glm/gtc/quaternion.hpp>

#include <array>
#include <optional>

namespace meshc::fbx {

/// In the order of the file's numbers. The first axis acts first.
enum class RotationOrder { xyz, xzy, yzx, yxz, zxy, zyx };

glm::dquat from_euler_degrees(Vec3d angles, RotationOrder order = RotationOrder::xyz);

/// How a layer combines with those below it.
struct LayerBlend {
    enum class Mode { add, replace, mix };

    Mode mode = Mode::replace;
    double weight = 100;                 ///< In percent.
    const Curve* weight_curve = nullptr; ///< Takes the weight's place.
    bool composes_rotations = false;     ///< As quaternions, and not angle by angle.
    bool multiplies_scales = false;
};

/// What one layer gives the three components of a property. A scalar has only the first.
struct LayerCurves {
    LayerBlend blend;
    std::array<const Curve*, 3> curves{};
    std::array<std::optional<double>, 3> values{}; ///< For the components that have no curve.
};

struct AnimatedProperty {
    Vec3d saved{0};
    std::span<const LayerCurves> layers{}; ///< From the bottom up.

    Vec3d at(double time) const;
    Vec3d scale_at(double time) const;
    glm::dquat rotation_at(double time, RotationOrder order) const;

    /// Adds the curves that make it vary.
    void add_curves(std::vector<const Curve*>& curves) const;
};

} // namespace meshc::fbx
