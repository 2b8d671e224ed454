// Binds and submits a part's vertices. These calls touch no shader, transform or render state.
#pragma once

#include "lib/runtime/device_pack.h"
#include "lib/runtime/device_states.h"

namespace meshc::runtime {

/// Sets the vertex declaration, the stream sources and the indices. `variant` is one of the model's, or null.
void bind_geometry(DeviceStates& states, const DevicePack& loaded, const pack::Part& part,
                   const pack::Variant* variant = nullptr);

/// Makes the draw call of a part whose geometry is bound. Call it between BeginScene and EndScene.
HRESULT submit(IDirect3DDevice9& device, const pack::Part& part);

} // namespace meshc::runtime
