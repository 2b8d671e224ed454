// Shades parts with the fixed-function pipeline.
#pragma once

#include "lib/runtime/material.h"
#include "lib/runtime/scene.h"

namespace meshc::runtime {

/// Whether Direct3D documents fixed function for the part's declaration, and its inputs are stored as they are meant.
bool suits_fixed_function(const pack::Pack& records, const pack::Part& part, const Inputs& inputs);

/// The camera, which lights are on, and the states that all materials share.
void bind_fixed_scene(DeviceStates& states, const Scene& scene);

void bind_fixed_material(DeviceStates& states, const Scene& scene, const Shading& shading);

} // namespace meshc::runtime
