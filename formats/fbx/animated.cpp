#include "formats/fbx/animated.h"

#include "formats/pack/animation.h"
#include "formats/support/trigonometry.h"

namespace meshc::fbx {
namespace {

/// From 0 to 1.
double weight_at(const LayerBlend& blend, double time) {
    if (blend.mode == LayerBlend::Mode::replace)
        return 1;
    const double percent = blend.weight_curve != nullptr ? blend.weight_curve->value_at(time) : blend.weight;
    return glm::clamp(percent / 100, 0.0, 1.0);
}

bool is_additive(const LayerCurves& layer) {
    return layer.blend.mode == LayerBlend::Mode::add;
}

/// `values` stand in for the components that the layer says nothing of.
Vec3d components_at(const LayerCurves& layer, double time, Vec3d values) {
    for (std::size_t axis = 0; axis < layer.curves.size(); ++axis) {
        double& value = values[static_cast<int>(axis)];
        value = layer.curves[axis] != nullptr ? layer.curves[axis]->value_at(time) : layer.values[axis].value_or(value);
    }
    return values;
}

Vec3d blend_components(const LayerCurves& layer, double time, Vec3d below) {
    const double weight = weight_at(layer.blend, time);
    if (is_additive(layer))
        return below + weight * components_at(layer, time, Vec3d(0));
    return (1 - weight) * below + weight * components_at(layer, time, below);
}

/// For an exponent from 0 to 1. A negative base keeps its sign. Square roots give the same bits on every system, as
/// `pow` does not.
double fractional_power(double base, double exponent) {
    if (exponent == 0 || exponent == 1)
        return exponent == 0 ? 1 : base;
    constexpr int exponent_bits = 32;
    double root = std::abs(base);
    double power = 1;
    for (int bit = 0; bit < exponent_bits; ++bit) {
        root = std::sqrt(root);
        exponent *= 2;
        if (exponent >= 1) {
            power *= root;
            exponent -= 1;
        }
    }
    return std::copysign(power, base);
}

Vec3d multiply_scales(const LayerCurves& layer, double time, Vec3d below) {
    const double weight = weight_at(layer.blend, time);
    const Vec3d own = components_at(layer, time, is_additive(layer) ? Vec3d(1) : below);
    Vec3d scale = below;
    for (int axis = 0; axis < 3; ++axis) {
        if (!is_additive(layer))
            scale[axis] = fractional_power(below[axis], 1 - weight);
        scale[axis] *= fractional_power(own[axis], weight);
    }
    return scale;
}

glm::dquat portable_slerp(const glm::quat& from, const glm::quat& to, double t) {
    const auto [x, y, z, w] = pack::mix(pack::Property::rotation, {from.x, from.y, from.z, from.w},
                                        {to.x, to.y, to.z, to.w}, static_cast<float>(t));
    return {w, x, y, z};
}

} // namespace

glm::dquat from_euler_degrees(Vec3d angles, RotationOrder order) {
    using Axes = std::array<int, 3>;
    constexpr std::array<Axes, 6> orders = {{{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}};
    glm::dquat rotation(1, 0, 0, 0);
    for (const int axis : orders[static_cast<std::size_t>(order)]) {
        if (angles[axis] == 0)
            continue;
        const SineCosine half = sine_cosine_of_degrees(angles[axis] / 2);
        Vec3d direction(0);
        direction[axis] = half.sine;
        rotation = glm::dquat(half.cosine, direction) * rotation;
    }
    return rotation;
}

Vec3d AnimatedProperty::at(double time) const {
    Vec3d value = saved;
    for (const LayerCurves& layer : layers)
        value = blend_components(layer, time, value);
    return value;
}

Vec3d AnimatedProperty::scale_at(double time) const {
    Vec3d scale = saved;
    for (const LayerCurves& layer : layers)
        scale =
            layer.blend.multiplies_scales ? multiply_scales(layer, time, scale) : blend_components(layer, time, scale);
    return scale;
}

glm::dquat AnimatedProperty::rotation_at(double time, RotationOrder order) const {
    Vec3d angles = saved;
    std::size_t next = 0;
    for (; next < layers.size() && !layers[next].blend.composes_rotations; ++next)
        angles = blend_components(layers[next], time, angles);

    // Once a layer has composed them there are no angles to add to, so all that follow compose too.
    glm::dquat rotation = from_euler_degrees(angles, order);
    for (const LayerCurves& layer : layers.subspan(next)) {
        const double weight = weight_at(layer.blend, time);
        const glm::dquat own =
            from_euler_degrees(components_at(layer, time, is_additive(layer) ? Vec3d(0) : angles), order);
        if (is_additive(layer))
            rotation *= portable_slerp(glm::quat(1, 0, 0, 0), own, weight);
        else
            rotation = portable_slerp(rotation, own, weight);
    }
    return rotation;
}

void AnimatedProperty::add_curves(std::vector<const Curve*>& curves) const {
    for (const LayerCurves& layer : layers)
        for (const Curve* curve : {layer.curves[0], layer.curves[1], layer.curves[2], layer.blend.weight_curve})
            if (curve != nullptr && !curve->is_constant())
                curves.push_back(curve);
}

} // namespace meshc::fbx
