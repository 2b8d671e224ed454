// The sRGB transfer function of IEC 61966-2-1. It uses only arithmetic and square roots, which give the same bits on
// every system, as `pow` does not.
#pragma once

#include <glm/vec3.hpp>

#include <algorithm>

namespace meshc {

/// Clamps to the range from 0 to 1, whose ends are exact. NaN gives 0.
float linear_to_srgb(float linear);

/// The inverse, with the same range.
float srgb_to_linear(float srgb);

/// As `linear_to_srgb`, for a factor that multiplies a texture and may be above 1. Such a factor takes the same texel
/// value to white in both spaces. The result is at most 255, which takes every texel but black to white.
inline float linear_factor_to_srgb(float linear) {
    constexpr float min_texel = 1 / 255.0F;
    return linear > 1 ? 1 / std::max(linear_to_srgb(1 / linear), min_texel) : linear_to_srgb(linear);
}

/// The inverse, with the same range.
inline float srgb_factor_to_linear(float srgb) {
    constexpr float min_texel = 1 / 255.0F;
    return srgb > 1 ? 1 / srgb_to_linear(std::max(1 / srgb, min_texel)) : srgb_to_linear(srgb);
}

inline glm::vec3 srgb_to_linear(glm::vec3 srgb) {
    return {srgb_to_linear(srgb.r), srgb_to_linear(srgb.g), srgb_to_linear(srgb.b)};
}

} // namespace meshc
