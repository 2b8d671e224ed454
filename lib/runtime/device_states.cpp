#include "lib/runtime/device_states.h"

#include "formats/pack/element_codec.h"

#include <cassert>
#include <cstddef>
#include <cstring>

namespace meshc::runtime {

template <class Value>
bool DeviceStates::update(std::optional<Value>& cached, const Value& value) {
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison, bugprone-sizeof-expression): equal bits are one state
    if (cached && std::memcmp(&*cached, &value, sizeof value) == 0)
        return false;
    cached = value;
    ++changes;
    return true;
}

void DeviceStates::set(D3DRENDERSTATETYPE state, DWORD value) {
    assert(static_cast<std::size_t>(state) < render_state_count);
    if (state == D3DRS_AMBIENT)
        cache_.unscaled_ambient = value;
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
    set_sampler_state(0, state, value);
}

void DeviceStates::set_texture(IDirect3DTexture9* texture) {
    set_sampler_texture(0, texture);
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

void DeviceStates::set_sampler_state(DWORD sampler, D3DSAMPLERSTATETYPE state, DWORD value) {
    assert(sampler < sampler_count);
    assert(static_cast<std::size_t>(state) < sampler_state_count);
    if (update(cache_.samplers[sampler][state], value))
        device.SetSamplerState(sampler, state, value);
}

void DeviceStates::set_sampler_texture(DWORD sampler, IDirect3DTexture9* texture) {
    assert(sampler < sampler_count);
    if (update(cache_.textures[sampler], texture))
        device.SetTexture(sampler, texture);
}

void DeviceStates::set_pixel_shader(IDirect3DPixelShader9* shader) {
    if (update(cache_.pixel_shader, shader))
        device.SetPixelShader(shader);
}

void DeviceStates::set_fvf(DWORD fvf) {
    cache_.declaration.reset();
    ++changes;
    device.SetFVF(fvf);
}

void DeviceStates::set_material(const D3DMATERIAL9& material) {
    if (update(cache_.material, material))
        device.SetMaterial(&material);
}

void DeviceStates::set_light(DWORD index, const D3DLIGHT9& light) {
    assert(index < light_count);
    if (update(cache_.lights[index], light))
        device.SetLight(index, &light);
}

void DeviceStates::set_texture_transform(const D3DMATRIX& transform) {
    if (update(cache_.texture_transform, transform))
        device.SetTransform(D3DTS_TEXTURE0, &transform);
}

void DeviceStates::scale_ambient(const std::array<float, 4>& factor) {
    if (!cache_.unscaled_ambient)
        return;
    D3DCOLOR ambient = *cache_.unscaled_ambient;
    auto* const bytes = reinterpret_cast<unsigned char*>(&ambient);
    const auto [red, green, blue, alpha] = pack::decode_element(pack::ElementType::d3dcolor, bytes);
    pack::encode_element(pack::ElementType::d3dcolor, {red * factor[0], green * factor[1], blue * factor[2], alpha},
                         bytes);
    if (update(cache_.render[D3DRS_AMBIENT], ambient))
        device.SetRenderState(D3DRS_AMBIENT, ambient);
}

void DeviceStates::unbind(IDirect3DVertexBuffer9* buffer) {
    if (buffer == nullptr)
        return;
    for (UINT number = 0; number < stream_count; ++number) {
        const std::optional<StreamSource>& stream = cache_.streams[number];
        if (stream && stream->buffer == buffer)
            set_stream(number, nullptr, 0, 0);
    }
}

} // namespace meshc::runtime
