// Between a physically based material and Direct3D's specular colour and power.
#pragma once

#include "formats/pack/records.h"
#include "formats/scene/geometry.h"

namespace meshc {

/// That of the widest highlight.
inline constexpr float min_specular_power = 1;
/// That of a perfectly smooth surface.
inline constexpr float max_specular_power = 1000;
/// For a material that has a specular map but states no power. It is FBX's default.
inline constexpr float default_specular_power = 20;

/// Each is from 0 to 1.
struct Finish {
    float metalness = 0;
    float roughness = 1;
};

/// Sets the specular colour and power that come nearest. `base_color` is linear.
void set_specular(Vec3 base_color, Finish finish, pack::Lighting& lighting);

/// The inverse. A metal has no diffuse light, so only a highlight that has the base colour's tint is taken for one: a
/// grey highlight is far more often that of plastic or paint.
Finish nearest_finish(Vec3 base_color, const pack::Lighting& lighting);

} // namespace meshc
