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

/// The camera stands before the model, which faces -Z, turned towards +X and raised by these angles in radians.
struct Angles {
    float yaw = 0.5235988F;
    float pitch = 0.3490659F;
};
/// Half the picture's side, one unit in front of the camera.
inline constexpr float half_view = 0.25F;
/// How much of the picture's side the model may take.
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

/// The camera's right, up and ahead.
inline std::array<Float3, 3> axes_of(Angles angles) {
    const auto [yaw, pitch] = angles;
    return {{{std::cos(yaw), 0, std::sin(yaw)},
             {-std::sin(yaw) * std::sin(pitch), std::cos(pitch), std::cos(yaw) * std::sin(pitch)},
             {-std::sin(yaw) * std::cos(pitch), -std::sin(pitch), std::cos(yaw) * std::cos(pitch)}}};
}

/// The lights go round with the camera, so that no side of a model is seen in the dark.
inline Float3 toward(const Light& light, Angles angles) {
    Float3 turned{};
    for (std::size_t axis = 0; axis < 3; ++axis)
        for (std::size_t at = 0; at < 3; ++at)
            turned[at] += dot(light.toward, axes_of({})[axis]) * axes_of(angles)[axis][at];
    return turned;
}

/// Looks at the middle of the model's box, from as near as shows either all of the box or all of the sphere.
inline Camera camera(const Model& model, Angles angles = {}) {
    const auto [right, up, ahead] = axes_of(angles);
    const Bounds& bounds = model.bounds;
    Float3 middle{}, half{}, to_sphere{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        middle[axis] = bounds.min[axis] / 2 + bounds.max[axis] / 2;
        half[axis] = bounds.max[axis] / 2 - bounds.min[axis] / 2;
        to_sphere[axis] = bounds.center[axis] - middle[axis];
    }
    middle[2] *= world(model)[2][2];

    const float slope = half_view * fill;
    float box_distance = 0;
    for (const float x : {-half[0], half[0]})
        for (const float y : {-half[1], half[1]})
            for (const float z : {-half[2], half[2]}) {
                const float aside = std::max(std::abs(dot({x, y, z}, right)), std::abs(dot({x, y, z}, up)));
                box_distance = std::max(box_distance, aside / slope - dot({x, y, z}, ahead));
            }
    const float radius = bounds.radius + std::hypot(to_sphere[0], to_sphere[1], to_sphere[2]);
    const float nearest = std::min(box_distance, radius * std::hypot(1.0F, slope) / slope);
    const float distance = nearest > 0 ? nearest : 1; // An empty model, or a single point.

    Camera result{{}, distance / 4, distance * 2};
    for (std::size_t axis = 0; axis < 3; ++axis)
        result.view[axis] = {right[axis], up[axis], ahead[axis]};
    result.view[3] = {-dot(middle, right), -dot(middle, up), distance - dot(middle, ahead)};
    return result;
}

} // namespace meshc::pack::first_view
