// The sRGB transfer function of IEC 61966-2-1. It uses only arithmetic and square roots, which give the same bits on
// every system, as `pow` does not.
#pragma once

#include <glm/vec3.hpp>

namespace meshc {

/// Clamps to the range from 0 to 1, whose ends are exact. NaN gives 0.
float linear_to_srgb(float linear);

/// The inverse, with the same range.
float srgb_to_linear(float srgb);

inline glm::vec3 srgb_to_linear(glm::vec3 srgb) {
    return {srgb_to_linear(srgb.r), srgb_to_linear(srgb.g), srgb_to_linear(srgb.b)};
}

} // namespace meshc
