// Shades parts with the fixed-function pipeline.
#pragma once

#include "lib/runtime/material.h"
#include "lib/runtime/scene.h"

namespace meshc::runtime {

/// Whether the fixed-function pipeline accepts the part's declaration, and can read its inputs without a shader to
/// decode them.
bool suits_fixed_function(const pack::Pack& records, const pack::Part& part, const Inputs& inputs);

/// Sets the camera, the lights, and the states that all materials share.
void bind_fixed_scene(DeviceStates& states, const Scene& scene);

/// Sets the lighting, the texture stages and the texture transform for one material.
void bind_fixed_material(DeviceStates& states, const Scene& scene, const Shading& shading);

namespace detail {

/// Whether the input is absent, or is stored unscaled in this type under `usage` 0.
bool is_plain_input(const pack::AttributeReader& input, pack::Usage usage, pack::ElementType type);

} // namespace detail
} // namespace meshc::runtime
