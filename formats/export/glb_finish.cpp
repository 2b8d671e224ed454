// The compiler's rule, where `width` is the square of the roughness:
//     power = clamp(2 / width^2 - 2, 1, 1000)
//     specular = srgb(mix(0.04, base colour, metalness)) * (1 - width)
#include "formats/export/glb_finish.h"

#include "formats/support/srgb.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace meshc {
namespace {

constexpr float dielectric_reflectance = 0.04F;
constexpr float lowest_power = 1;
constexpr float highest_power = 1000;

float lobe_width(float power) {
    return std::sqrt(2 / (power + 2));
}

Vec3 specular_for(Vec3 base_color, float metalness, float width) {
    const Vec3 linear = glm::mix(Vec3(dielectric_reflectance), base_color, metalness);
    return Vec3(linear_to_srgb(linear.r), linear_to_srgb(linear.g), linear_to_srgb(linear.b)) * (1 - width);
}

/// By least squares. `width` is below 1.
float nearest_metalness(Vec3 specular, Vec3 base_color, float width) {
    constexpr float min_squared_contrast = 1e-6F; // Below this, metalness makes no difference.
    const Vec3 to_metal = base_color - dielectric_reflectance;
    if (squared_length(to_metal) < min_squared_contrast)
        return 0;
    const Vec3 srgb = specular / (1 - width);
    const Vec3 reflectance(srgb_to_linear(srgb.r), srgb_to_linear(srgb.g), srgb_to_linear(srgb.b));
    const float metalness = glm::dot(reflectance - dielectric_reflectance, to_metal) / squared_length(to_metal);
    return std::clamp(metalness, 0.0F, 1.0F);
}

/// Tries widths from `first_width` towards `end_width`, which is not itself tried.
GlbFinish search_widths(Vec3 specular, Vec3 base_color, float first_width, float end_width) {
    constexpr int step_count = 64;
    GlbFinish best;
    float least_error = std::numeric_limits<float>::infinity();
    for (int step = 0; step < step_count; ++step) {
        const float width = glm::mix(first_width, end_width, static_cast<float>(step) / step_count);
        const float metalness = nearest_metalness(specular, base_color, width);
        const float error = squared_length(specular_for(base_color, metalness, width) - specular);
        if (error < least_error) {
            least_error = error;
            best = {.metalness = metalness, .roughness = std::sqrt(width)};
        }
    }
    return best;
}

} // namespace

GlbFinish nearest_glb_finish(const pack::Lighting& lighting, Vec3 base_color) {
    const Vec3 specular =
        glm::clamp(Vec3(lighting.specular[0], lighting.specular[1], lighting.specular[2]), 0.0F, 1.0F);
    if (specular == Vec3(0))
        return {};
    // A range of widths gives each limit of the power, so there the specular colour decides.
    if (lighting.power <= lowest_power)
        return search_widths(specular, base_color, lobe_width(lowest_power), 1);
    if (lighting.power >= highest_power)
        return search_widths(specular, base_color, lobe_width(highest_power), 0);
    const float width = lobe_width(lighting.power);
    return {.metalness = nearest_metalness(specular, base_color, width), .roughness = std::sqrt(width)};
}

} // namespace meshc
