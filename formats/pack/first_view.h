// How a model is first shown: the camera, the lights and the background that every viewer of packs shares.
// All of it is in left-handed space; a right-handed model is shown with its Z negated. Standard C++17.
#pragma once

#include "formats/pack/records.h"

#include <algorithm>
#include <cmath>

namespace meshc::pack::first_view {

/// Red, green and blue bytes.
inline constexpr std::array<std::uint8_t, 3> background = {52, 58, 70};

/// A directional light, with one colour for the diffuse and the specular term.
struct Light {
    Float3 toward; ///< The unit vector from the model to the light.
    Float3 color;
};

/// A warm key from above the viewer's left shoulder, and a cool fill from the right. The model adds its own ambient.
inline constexpr std::array<Light, 2> lights = {{
    {{-2 / 11.0F, 6 / 11.0F, -9 / 11.0F}, {0.95F, 0.92F, 0.86F}},
    {{12 / 13.0F, 3 / 13.0F, -4 / 13.0F}, {0.36F, 0.39F, 0.45F}},
}};

/// The camera's orbit in radians, from straight in front of a model that faces -Z: towards +X, and upwards.
struct Angles {
    float yaw = 0.5235988F;   ///< 30 degrees.
    float pitch = 0.3490659F; ///< 20 degrees.
};

/// The tangent of half the field of view, which is 28 degrees.
inline constexpr float half_view = 0.25F;
/// The fraction of the picture's side that the model may cover.
inline constexpr float fill = 0.92F;

struct Camera {
    /// Into a space with the eye at the origin, X to the right, Y up and Z ahead. A point there is seen at
    /// (x, y) / (z * half_view), in a picture whose edges are at -1 and 1.
    Matrix view;
    float near_depth;
    float far_depth;
};

/// Takes a model's space into the left-handed one of this header.
inline Matrix world(const Model& model) {
    Matrix matrix = identity;
    matrix[2][2] = (model.flags & Model::right_handed) != 0 ? -1.0F : 1.0F;
    return matrix;
}

inline float dot(const Float3& a, const Float3& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/// The camera's right, up and forward vectors.
inline std::array<Float3, 3> axes_of(Angles angles) {
    const auto [yaw, pitch] = angles;
    const Float3 right = {std::cos(yaw), 0, std::sin(yaw)};
    const Float3 up = {-std::sin(yaw) * std::sin(pitch), std::cos(pitch), std::cos(yaw) * std::sin(pitch)};
    const Float3 forward = {-std::sin(yaw) * std::cos(pitch), -std::sin(pitch), std::cos(yaw) * std::cos(pitch)};
    return {right, up, forward};
}

/// The direction to a light. The lights rotate with the camera, so that the visible side of a model is always lit.
inline Float3 toward(const Light& light, Angles angles) {
    const std::array<Float3, 3> default_axes = axes_of({});
    const std::array<Float3, 3> axes = axes_of(angles);
    Float3 rotated{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        const float along_axis = dot(light.toward, default_axes[axis]);
        for (std::size_t component = 0; component < 3; ++component)
            rotated[component] += along_axis * axes[axis][component];
    }
    return rotated;
}

// `std::min` and `std::max` are in parentheses below because <windows.h> may define macros of those names.
namespace detail {

/// The tangent of the largest angle from the view direction at which the model may appear.
inline constexpr float max_slope = half_view * fill;

/// The smallest distance from a box's centre at which a camera with these axes sees all of it.
inline float distance_to_fit_box(const Float3& half_size, const std::array<Float3, 3>& axes) {
    const auto& [right, up, forward] = axes;
    float distance = 0;
    for (const float x : {-half_size[0], half_size[0]}) {
        for (const float y : {-half_size[1], half_size[1]}) {
            for (const float z : {-half_size[2], half_size[2]}) {
                const Float3 corner = {x, y, z};
                const float off_axis = (std::max)(std::abs(dot(corner, right)), std::abs(dot(corner, up)));
                distance = (std::max)(distance, off_axis / max_slope - dot(corner, forward));
            }
        }
    }
    return distance;
}

inline float distance_to_fit_sphere(float radius) {
    return radius * std::hypot(1.0F, max_slope) / max_slope;
}

} // namespace detail

/// Looks at the centre of the model's box, from the smallest distance that shows all of its box or all of its sphere.
inline Camera camera(const Model& model, Angles angles = {}) {
    const Bounds& bounds = model.bounds;
    Float3 target{};
    Float3 half_size{};
    Float3 to_sphere{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        // Halving first keeps the sums from overflowing.
        target[axis] = bounds.min[axis] / 2 + bounds.max[axis] / 2;
        half_size[axis] = bounds.max[axis] / 2 - bounds.min[axis] / 2;
        to_sphere[axis] = bounds.center[axis] - target[axis];
    }
    target[2] *= world(model)[2][2];

    const std::array<Float3, 3> axes = axes_of(angles);
    const float radius = bounds.radius + std::hypot(to_sphere[0], to_sphere[1], to_sphere[2]);
    const float box_distance = detail::distance_to_fit_box(half_size, axes);
    const float nearest = (std::min)(box_distance, detail::distance_to_fit_sphere(radius));
    const float distance = nearest > 0 ? nearest : 1; // 0 for an empty model, or a single point.

    const auto& [right, up, forward] = axes;
    Matrix view{};
    for (std::size_t axis = 0; axis < 3; ++axis)
        view[axis] = {right[axis], up[axis], forward[axis]};
    view[3] = {-dot(target, right), -dot(target, up), distance - dot(target, forward)};
    return {view, distance / 4, distance * 2};
}

} // namespace meshc::pack::first_view
