#include "lib/runtime/device_states.h"

#include <cassert>
#include <cstddef>

namespace meshc::runtime {

void DeviceStates::set(D3DRENDERSTATETYPE state, DWORD value) {
    assert(static_cast<std::size_t>(state) < render_state_count);
    if (update(cache_.render[state], value))
        device.SetRenderState(state, value);
}

void DeviceStates::set(DWORD stage, D3DTEXTURESTAGESTATETYPE state, DWORD value) {
    assert(stage < stage_count);
    assert(static_cast<std::size_t>(state) < stage_state_count);
    if (update(cache_.stages[stage][state], value))
        device.SetTextureStageState(stage, state, value);
}

void DeviceStates::set(D3DSAMPLERSTATETYPE state, DWORD value) {
    assert(static_cast<std::size_t>(state) < sampler_state_count);
    if (update(cache_.sampler[state], value))
        device.SetSamplerState(0, state, value);
}

void DeviceStates::set_texture(IDirect3DTexture9* texture) {
    if (update(cache_.texture, texture))
        device.SetTexture(0, texture);
}

void DeviceStates::set_shader(IDirect3DVertexShader9* shader) {
    if (update(cache_.shader, shader))
        device.SetVertexShader(shader);
}

void DeviceStates::set_declaration(IDirect3DVertexDeclaration9* declaration) {
    if (update(cache_.declaration, declaration))
        device.SetVertexDeclaration(declaration);
}

void DeviceStates::set_stream(UINT number, IDirect3DVertexBuffer9* buffer, UINT offset, UINT stride) {
    assert(number < stream_count);
    if (update(cache_.streams[number], StreamSource{buffer, offset, stride}))
        device.SetStreamSource(number, buffer, offset, stride);
}

void DeviceStates::set_indices(IDirect3DIndexBuffer9* buffer) {
    if (update(cache_.indices, buffer))
        device.SetIndices(buffer);
}

} // namespace meshc::runtime
