#include "lib/runtime/shader_pipeline.h"

#include "lib/runtime/caps.h"
#include "lib/runtime/fog.h"
#include "lib/runtime/shaders/instanced_lit.h"
#include "lib/runtime/shaders/instanced_maps.h"
#include "lib/runtime/shaders/maps_pixel.h"
#include "lib/runtime/shaders/plain_lit.h"
#include "lib/runtime/shaders/plain_maps.h"
#include "lib/runtime/shaders/skinned_lit.h"
#include "lib/runtime/shaders/skinned_maps.h"
#include "lib/runtime/texture_upload.h"

#include <algorithm>
#include <cstring>

namespace meshc::runtime::detail {
namespace {

// Both are indexed by `ShaderKind`.
constexpr std::array<const DWORD*, 3> lighting_shader_code = {plain_lit_shader, instanced_lit_shader,
                                                              skinned_lit_shader};
constexpr std::array<const DWORD*, 3> map_shader_code = {plain_maps_shader, instanced_maps_shader, skinned_maps_shader};

/// Fixed function cannot reach the samplers from this one on, so the maps disturb none of a game's texture stages.
constexpr DWORD first_map_sampler = 8;

HRESULT create_white_texture(IDirect3DDevice9& device, ComPtr<IDirect3DTexture9>& created) {
    constexpr std::array<unsigned char, 4> texel = {255, 255, 255, 255};
    pack::Texture record{};
    record.format = pack::TextureFormat::a8r8g8b8;
    record.width = 1;
    record.height = 1;
    record.mip_count = 1;
    return create_texture(device, lasting_pool(device), record, texel.data(), created);
}

} // namespace

void ShaderPipeline::begin(const Scene& scene) {
    scene_constants_ = scene_constants(scene);
    forget();
}

void ShaderPipeline::forget() {
    fog_.reset();
    extra_constants_.reset();
    light_count_.reset();
}

Status ShaderPipeline::create_shaders(IDirect3DDevice9& device, bool with_maps) {
    HRESULT result = S_OK;
    for (std::size_t kind = 0; kind < kind_count && SUCCEEDED(result); ++kind) {
        ComPtr<IDirect3DVertexShader9>& shader = with_maps ? map_shaders_[kind] : lighting_shaders_[kind];
        const DWORD* code = with_maps ? map_shader_code[kind] : lighting_shader_code[kind];
        if (!shader)
            result = device.CreateVertexShader(code, Receive(shader));
    }
    if (SUCCEEDED(result) && with_maps && !pixel_shader_)
        result = device.CreatePixelShader(maps_pixel_shader, Receive(pixel_shader_));
    if (SUCCEEDED(result) && with_maps && !white_)
        result = create_white_texture(device, white_);
    if (FAILED(result))
        return status_of(result, "create the built-in shaders");
    return create_zero_vertex(device, zeros_);
}

void ShaderPipeline::bind_maps(DeviceStates& states, const PartInputs& inputs, const Look& look) {
    states.set_pixel_shader(pixel_shader_.get());
    states.set(D3DRS_SPECULARENABLE, TRUE); // Some drivers pass on a vertex's second colour only then.

    // The white texel needs a sampler with no border colour.
    constexpr pack::TextureSlot clamped = {{}, pack::none, 0, pack::Wrap::clamp, pack::Wrap::clamp};
    const auto bind_white = [&](DWORD sampler) {
        states.set_sampler_texture(sampler, white_.get());
        bind_sampler(states, sampler, clamped, pack::Filter::linear);
    };
    if (look.shading.surface.texture == nullptr)
        bind_white(0);
    for (DWORD map = 0; map < look.maps.size(); ++map) {
        const DWORD sampler = first_map_sampler + map;
        if (look.maps[map] == nullptr) {
            bind_white(sampler);
            continue;
        }
        states.set_sampler_texture(sampler, look.maps[map]);
        bind_sampler(states, sampler, *inputs.maps[map].slot, inputs.maps[map].filter);
    }
}

void ShaderPipeline::bind_extra_constants(IDirect3DDevice9& device, const Scene& scene, ShaderKind kind,
                                          const PartDraw& draw, const PartInputs& inputs, const Look& look) {
    if (!fog_)
        fog_ = scene.fog ? *scene.fog : vertex_fog_of(device);
    const ExtraConstants extra = extra_constants(scene, *fog_, kind, draw.world, look, inputs);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): equal bits are the same constants
    if (extra_constants_ && std::memcmp(&*extra_constants_, &extra, sizeof extra) == 0)
        return;
    extra_constants_ = extra;
    device.SetVertexShaderConstantF(extra_register, floats_of(extra), register_count<ExtraConstants>);
}

Status ShaderPipeline::bind(DeviceStates& states, const Scene& scene, ShaderKind kind, Side side, const PartDraw& draw,
                            const PartInputs& inputs, const Look& look) {
    IDirect3DDevice9& device = states.device;
    Status status = create_shaders(device, look.has_maps());
    if (!status.ok())
        return status;
    const auto& vertex_shaders = look.has_maps() ? map_shaders_ : lighting_shaders_;
    states.set_shader(vertex_shaders[static_cast<std::size_t>(kind)].get());

    CommonConstants common = scene_constants_;
    add_shading(scene, look.shading, inputs.next_position, inputs.next_normal, common);
    std::copy_n(columns_of(draw.world).begin(), common.world.size(), common.world.begin());
    common.blend = blend_register(draw, inputs, look, side);

    const UINT light_count = look.is_lit() ? light_count_of(scene) : 0;
    device.SetVertexShaderConstantF(0, floats_of(common),
                                    registers::lights + register_count<LightConstants> * light_count);
    if (light_count_ != light_count)
        set_light_loop(device, light_count);
    light_count_ = light_count;
    bind_extra_constants(device, scene, kind, draw, inputs, look);

    bind_shader_stages(states, look.shading.surface);
    if (!look.has_maps()) {
        states.set_pixel_shader(nullptr);
        return {};
    }
    if (kind != ShaderKind::skinned) {
        const MapUvConstants map_uvs = map_uv_constants(look, inputs);
        device.SetVertexShaderConstantF(map_uv_register, floats_of(map_uvs), register_count<MapUvConstants>);
    }
    const PixelConstants pixel = pixel_constants(draw, look, common, light_count);
    device.SetPixelShaderConstantF(0, floats_of(pixel), register_count<PixelConstants>);
    bind_maps(states, inputs, look);
    return {};
}

} // namespace meshc::runtime::detail
