// From a physically based material to Direct3D's lighting.
#pragma once

#include "formats/pack/records.h"
#include "formats/scene/geometry.h"

namespace meshc {

/// Sets the specular colour and power that come nearest. `base_color` is linear, and all are from 0 to 1.
void set_specular(Vec3 base_color, float metalness, float roughness, pack::Lighting& lighting);

} // namespace meshc
