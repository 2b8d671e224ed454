#include "lib/runtime/device_states.h"

namespace meshc::runtime {

void DeviceStates::set(D3DRENDERSTATETYPE state, DWORD value) {
    if (change(known_.render[state], value))
        device.SetRenderState(state, value);
}

void DeviceStates::set(DWORD stage, D3DTEXTURESTAGESTATETYPE state, DWORD value) {
    if (change(known_.stages[stage][state], value))
        device.SetTextureStageState(stage, state, value);
}

void DeviceStates::set(D3DSAMPLERSTATETYPE state, DWORD value) {
    if (change(known_.sampler[state], value))
        device.SetSamplerState(0, state, value);
}

void DeviceStates::set_texture(IDirect3DTexture9* texture) {
    if (change<void*>(known_.texture, texture))
        device.SetTexture(0, texture);
}

void DeviceStates::set_shader(IDirect3DVertexShader9* shader) {
    if (change<void*>(known_.shader, shader))
        device.SetVertexShader(shader);
}

void DeviceStates::set_declaration(IDirect3DVertexDeclaration9* declaration) {
    if (change<void*>(known_.declaration, declaration))
        device.SetVertexDeclaration(declaration);
}

void DeviceStates::set_stream(UINT number, IDirect3DVertexBuffer9* buffer, UINT offset, UINT stride) {
    if (change(known_.streams[number], std::tuple<void*, UINT, UINT>(buffer, offset, stride)))
        device.SetStreamSource(number, buffer, offset, stride);
}

void DeviceStates::set_indices(IDirect3DIndexBuffer9* buffer) {
    if (change<void*>(known_.indices, buffer))
        device.SetIndices(buffer);
}

} // namespace meshc::runtime
