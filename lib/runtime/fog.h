// Vertex fog, which a vertex shader has to compute for itself.
#pragma once

#include "lib/runtime/device_states.h"
#include "lib/runtime/scene.h"

namespace meshc::runtime::detail {

/// Sets the device's states for this vertex fog, or turns fog off if its mode is D3DFOG_NONE.
void bind_fog(DeviceStates& states, const Fog& fog);

/// The vertex fog of the device's states, without its colour. A pure device cannot tell, and gives none.
Fog vertex_fog_of(IDirect3DDevice9& device);

/// (a, b, c, d), where the fog factor at a distance x is (a x + b) times 2 to the power of (c x + d x x).
pack::Float4 fog_terms(const Fog& fog);

} // namespace meshc::runtime::detail
