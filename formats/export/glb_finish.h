// From Direct3D's specular colour and power to glTF's metalness and roughness.
#pragma once

#include "formats/pack/records.h"
#include "formats/scene/geometry.h"

namespace meshc {

struct GlbFinish {
    float metalness = 0;
    float roughness = 1;
};

/// The values that the compiler would turn into the nearest specular colour and power. `base_color` is linear.
GlbFinish nearest_glb_finish(const pack::Lighting& lighting, Vec3 base_color);

} // namespace meshc
