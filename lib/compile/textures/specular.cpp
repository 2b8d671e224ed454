#include "lib/compile/textures/specular.h"

#include "formats/support/srgb.h"

#include <algorithm>

namespace meshc {
namespace {

/// What most surfaces that are not metal reflect, seen head on.
constexpr float dielectric_reflectance = 0.04F;
constexpr float max_specular_power = 1000;

} // namespace

void set_specular(Vec3 base_color, float metalness, float roughness, pack::Lighting& lighting) {
    // The width of the highlight, which glTF calls alpha.
    const float width = roughness * roughness;
    if (width >= 1) {
        lighting.specular = {0, 0, 0, 1};
        lighting.power = 0;
        return;
    }

    // Direct3D's highlight is Blinn's, which has that width at this power: Walter and others, "Microfacet models for
    // refraction through rough surfaces" (2007).
    const float power = width * width > 0 ? 2 / (width * width) - 2 : max_specular_power;
    lighting.power = std::clamp(power, 1.0F, max_specular_power);

    // Direct3D does not dim a highlight as it spreads, so that is done here.
    const Vec3 reflectance = glm::mix(Vec3(dielectric_reflectance), base_color, metalness);
    const float strength = 1 - width;
    lighting.specular = {linear_to_srgb(reflectance.r) * strength, linear_to_srgb(reflectance.g) * strength,
                         linear_to_srgb(reflectance.b) * strength, 1};
}

} // namespace meshc
