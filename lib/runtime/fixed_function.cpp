#include "lib/runtime/fixed_function.h"

#include "formats/pack/d3d9_rules.h"

#include <algorithm>
#include <cstring>

namespace meshc::runtime {
namespace {

using pack::ElementType;
using pack::Usage;

constexpr pack::Float4 white = {1, 1, 1, 1};

/// Whether the input is absent, or is stored unscaled in this type under `usage` 0.
bool is_plain(const pack::AttributeReader& input, Usage usage, ElementType type) {
    return !input || (input.element->usage == usage && input.element->usage_index == 0 && input.element->type == type &&
                      input.attribute->first_component == 0 && input.attribute->scale == white &&
                      input.attribute->offset == pack::Float4{});
}

/// Whether a texture transform can restore the UVs. It can add a constant only to a pair of floats.
bool is_plain_uv(const Inputs& inputs) {
    const pack::Element* element = inputs.uv.element;
    const auto rows = uv_rows(inputs);
    return element == nullptr ||
           (element->usage == Usage::texcoord && element->usage_index < 8 && element->type <= ElementType::float4 &&
            (element->type == ElementType::float2 || (rows[0][4] == 0 && rows[1][4] == 0)));
}

D3DCOLOR to_d3dcolor(const pack::Float4& rgba) {
    D3DCOLOR color = 0;
    pack::encode_element(ElementType::d3dcolor, rgba, reinterpret_cast<unsigned char*>(&color));
    return color;
}

void set_lights(IDirect3DDevice9& device, const Scene& scene, const pack::Float4& diffuse_tint) {
    for (DWORD index = 0; index < max_lights && index < scene.lights.size(); ++index) {
        D3DLIGHT9 light = scene.lights[index];
        light.Diffuse = {light.Diffuse.r * diffuse_tint[0], light.Diffuse.g * diffuse_tint[1],
                         light.Diffuse.b * diffuse_tint[2], 1};
        device.SetLight(index, &light);
    }
}

void bind_lighting(DeviceStates& states, const Scene& scene, const pack::Material& material, const Inputs& inputs) {
    states.set(D3DRS_LIGHTING, inputs.normal ? TRUE : FALSE);
    if (!inputs.normal)
        return;
    D3DMATERIAL9 lighting;
    static_assert(sizeof lighting == sizeof material.lighting);
    std::memcpy(&lighting, &material.lighting, sizeof lighting);
    states.device.SetMaterial(&lighting);
    states.set(D3DRS_DIFFUSEMATERIALSOURCE, inputs.color ? D3DMCS_COLOR1 : D3DMCS_MATERIAL);
    // Direct3D cannot scale a vertex colour before it lights it, and a texture stage would scale the ambient and
    // emissive terms too. Tinting the lights gives the same product.
    set_lights(states.device, scene, inputs.color ? material.vertex_tint : white);
}

/// Multiplies the texture, the interpolated colour, and whatever of the material the lighting has not applied.
void bind_stages(DeviceStates& states, const Surface& surface, const Inputs& inputs) {
    const bool has_color = inputs.normal || inputs.color;
    set_stage(states, 0, inputs.uv ? D3DTOP_MODULATE : D3DTOP_SELECTARG2, D3DTA_TEXTURE,
              has_color ? D3DTA_DIFFUSE : D3DTA_TFACTOR);
    set_stage(states, 1, inputs.color || (has_color && surface.opacity < 1) ? D3DTOP_MODULATE : D3DTOP_DISABLE,
              D3DTA_TFACTOR);

    pack::Float4 factor = inputs.color    ? surface.material->vertex_tint
                          : inputs.normal ? white
                                          : surface.material->lighting.diffuse;
    if (inputs.normal)
        factor = {1, 1, 1, factor[3]};
    factor[3] *= surface.opacity;
    states.set(D3DRS_TEXTUREFACTOR, to_d3dcolor(factor));
}

void bind_uvs(DeviceStates& states, const Inputs& inputs) {
    const auto rows = uv_rows(inputs);
    D3DMATRIX transform{};
    for (std::size_t axis = 0; axis < 2; ++axis) {
        for (std::size_t component = 0; component < 4; ++component)
            transform.m[component][axis] = rows[axis][component];
        transform.m[2][axis] += rows[axis][4]; // A pair is read as (u, v, 1, 0).
    }
    states.device.SetTransform(D3DTS_TEXTURE0, &transform);
    states.set(0, D3DTSS_TEXTURETRANSFORMFLAGS, D3DTTFF_COUNT2);
    states.set(0, D3DTSS_TEXCOORDINDEX, inputs.uv.element->usage_index);
}

} // namespace

bool suits_fixed_function(const pack::Pack& records, const pack::Part& part, const Inputs& inputs) {
    pack::Element before{0xFF, 0, ElementType::unused, 0, {}, 0};
    for (const pack::Element& element : records.elements[records.declarations[part.declaration].elements]) {
        const bool has_gap =
            element.offset != (element.stream == before.stream ? before.offset + pack::element_size(before.type) : 0);
        if (has_gap || (element.usage == Usage::blendweight && element.type > ElementType::float4))
            return false;
        before = element;
    }
    return is_plain(inputs.position, Usage::position, ElementType::float3) &&
           is_plain(inputs.normal, Usage::normal, ElementType::float3) &&
           is_plain(inputs.color, Usage::color, ElementType::d3dcolor) && is_plain_uv(inputs);
}

void bind_fixed_scene(DeviceStates& states, const Scene& scene) {
    states.device.SetTransform(D3DTS_VIEW, &scene.view);
    states.device.SetTransform(D3DTS_PROJECTION, &scene.projection);
    set_lights(states.device, scene, white);
    for (DWORD index = 0; index < 8; ++index)
        states.device.LightEnable(index, index < std::min<std::size_t>(scene.lights.size(), max_lights) ? TRUE : FALSE);
    states.set(D3DRS_AMBIENT, to_d3dcolor({scene.ambient[0], scene.ambient[1], scene.ambient[2], 1}));
    for (const auto on : {D3DRS_NORMALIZENORMALS, D3DRS_LOCALVIEWER, D3DRS_COLORVERTEX})
        states.set(on, TRUE);
    for (const auto source : {D3DRS_AMBIENTMATERIALSOURCE, D3DRS_SPECULARMATERIALSOURCE, D3DRS_EMISSIVEMATERIALSOURCE})
        states.set(source, D3DMCS_MATERIAL);
    set_stage(states, 2, D3DTOP_DISABLE);
}

void bind_fixed_material(DeviceStates& states, const Scene& scene, const Shading& shading) {
    bind_lighting(states, scene, *shading.surface.material, shading.inputs);
    bind_stages(states, shading.surface, shading.inputs);
    if (shading.inputs.uv)
        bind_uvs(states, shading.inputs);
}

} // namespace meshc::runtime
