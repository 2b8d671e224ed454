// A highlight's width is the square of the roughness. Direct3D's highlight is Blinn's, which has that width at the
// power 2 / width^2 - 2: Walter and others, "Microfacet models for refraction through rough surfaces" (2007).
#include "formats/scene/specular.h"

#include "formats/support/srgb.h"

#include <algorithm>

namespace meshc {
namespace {

/// What most surfaces that are not metal reflect, seen head on.
constexpr float dielectric_reflectance = 0.04F;

/// Two specular colours are alike if they are no farther apart than this.
constexpr float specular_tolerance = 0.02F;

/// Direct3D does not dim a highlight as it spreads, so that is done here.
Vec3 specular_color_of(Vec3 base_color, float metalness, float width) {
    const Vec3 linear = glm::mix(Vec3(dielectric_reflectance), base_color, metalness);
    return Vec3(linear_to_srgb(linear.r), linear_to_srgb(linear.g), linear_to_srgb(linear.b)) * (1 - width);
}

/// By least squares; 0 if none gives this colour. `width` is below 1.
float metalness_of(Vec3 specular, Vec3 base_color, float width) {
    const float tint = std::max({specular.r, specular.g, specular.b}) - std::min({specular.r, specular.g, specular.b});
    const Vec3 to_metal = base_color - dielectric_reflectance;
    if (tint <= specular_tolerance || to_metal == Vec3(0))
        return 0;
    const Vec3 reflectance = srgb_to_linear(specular / (1 - width));
    const float fitted = glm::dot(reflectance - dielectric_reflectance, to_metal) / squared_length(to_metal);
    const float metalness = std::clamp(fitted, 0.0F, 1.0F);
    const bool fits =
        glm::distance(specular_color_of(base_color, metalness, width), specular) <= 2 * specular_tolerance;
    return fits ? metalness : 0;
}

} // namespace

void set_specular(Vec3 base_color, Finish finish, pack::Lighting& lighting) {
    const float width = finish.roughness * finish.roughness;
    const Vec3 color = specular_color_of(base_color, finish.metalness, width);
    lighting.specular = {color.r, color.g, color.b, 1};
    const float power = width * width > 0 ? 2 / (width * width) - 2 : max_specular_power;
    lighting.power = width < 1 ? std::clamp(power, min_specular_power, max_specular_power) : 0;
}

Finish nearest_finish(Vec3 base_color, const pack::Lighting& lighting) {
    const Vec3 stated(lighting.specular[0], lighting.specular[1], lighting.specular[2]);
    const Vec3 specular = glm::clamp(stated, 0.0F, 1.0F);
    if (specular == Vec3(0))
        return {};
    const float width = std::sqrt(2 / (std::max(lighting.power, 0.0F) + 2));
    return {.metalness = width < 1 ? metalness_of(specular, base_color, width) : 0, .roughness = std::sqrt(width)};
}

} // namespace meshc
