// A state block is the only way to save states on a pure device. Its quirks on Windows are those that Wine's
// conformance tests record, in dlls/d3d9/tests/stateblock.c and device.c.
#include "lib/runtime/state_guard.h"

namespace meshc::runtime {
namespace {

/// The runtime sets lights 0 to 7.
constexpr DWORD guarded_light_count = 8;

/// The light that LightEnable creates at an index that was never set.
D3DLIGHT9 direct3d_default_light() {
    D3DLIGHT9 light{};
    light.Type = D3DLIGHT_DIRECTIONAL;
    light.Diffuse = {1, 1, 1, 0};
    light.Direction = {0, 0, 1};
    return light;
}

/// Applying a state block skips the lights that did not exist when it was created, and skips the vertex declaration
/// if that was null. This gives them those initial values, which the block then replaces where it has others.
void reset_states_that_blocks_skip(IDirect3DDevice9& device) {
    const D3DLIGHT9 light = direct3d_default_light();
    for (DWORD index = 0; index < guarded_light_count; ++index) {
        device.SetLight(index, &light);
        device.LightEnable(index, FALSE);
    }
    device.SetVertexDeclaration(nullptr); // An FVF is a declaration too, so this clears both.
}

} // namespace

StateGuard::StateGuard(IDirect3DDevice9* device) : device_(device) {
    if (device == nullptr)
        return;
    // A block cannot be kept for reuse: Capture does not update its stream offsets, nor add lights to it.
    result_ = device->CreateStateBlock(D3DSBT_ALL, Receive(saved_));
    // Creating a block should capture too, but overlays have seen games lose their textures without this call.
    if (SUCCEEDED(result_))
        result_ = saved_->Capture();
}

StateGuard::~StateGuard() {
    if (FAILED(result_))
        return;
    reset_states_that_blocks_skip(*device_);
    saved_->Apply();
}

} // namespace meshc::runtime
