#include "lib/runtime/fixed_function.h"

#include "formats/pack/d3d9_rules.h"

#include <cassert>
#include <cstring>

namespace meshc::runtime {
namespace {

using pack::ElementType;
using pack::Usage;

constexpr pack::Float4 white = {1, 1, 1, 1};
constexpr pack::Float4 unit_scale = {1, 1, 1, 1};
constexpr pack::Float4 zero_offset = {0, 0, 0, 0};
/// `bind_fixed_scene` turns off those of these lights that the scene does not use.
constexpr DWORD fixed_function_light_count = 8;
/// The last entry of each of `uv_rows`.
constexpr std::size_t uv_row_constant = 4;

bool is_float_type(ElementType type) {
    return type <= ElementType::float4;
}

/// Fixed function wants each stream's elements to follow one another without gaps, and blend weights as floats.
bool is_fixed_function_declaration(const pack::Pack& records, const pack::Declaration& declaration) {
    std::uint32_t stream = 0;
    std::uint32_t expected_offset = 0;
    for (const pack::Element& element : records.elements[declaration.elements]) {
        if (element.stream != stream) {
            stream = element.stream;
            expected_offset = 0;
        }
        if (element.offset != expected_offset)
            return false;
        if (element.usage == Usage::blendweight && !is_float_type(element.type))
            return false;
        expected_offset += pack::element_size(element.type);
    }
    return true;
}

/// Whether the input is absent, or is stored unscaled in this type under `usage` 0.
bool is_plain_input(const pack::AttributeReader& input, Usage usage, ElementType type) {
    if (!input)
        return true;
    const pack::Element& element = *input.element;
    const pack::Attribute& attribute = *input.attribute;
    const bool has_standard_element = element.usage == usage && element.usage_index == 0 && element.type == type;
    const bool is_unscaled = attribute.scale == unit_scale && attribute.offset == zero_offset;
    return has_standard_element && attribute.first_component == 0 && is_unscaled;
}

/// Whether the UVs are absent, or a texture transform can restore them.
bool is_plain_uv(const Inputs& inputs) {
    if (!inputs.uv)
        return true;
    const pack::Element& element = *inputs.uv.element;
    const bool is_texcoord = element.usage == Usage::texcoord && element.usage_index < D3DDP_MAXTEXCOORD;
    if (!is_texcoord || !is_float_type(element.type))
        return false;

    // A texture transform can add a constant only to a pair of floats.
    const auto [u_row, v_row] = uv_rows(inputs);
    const bool adds_constant = u_row[uv_row_constant] != 0 || v_row[uv_row_constant] != 0;
    return element.type == ElementType::float2 || !adds_constant;
}

D3DCOLOR to_d3dcolor(const pack::Float4& rgba) {
    D3DCOLOR color = 0;
    pack::encode_element(ElementType::d3dcolor, rgba, reinterpret_cast<unsigned char*>(&color));
    return color;
}

DWORD used_light_count(const Scene& scene) {
    return scene.lights.size() < max_lights ? static_cast<DWORD>(scene.lights.size()) : max_lights;
}

void set_lights(IDirect3DDevice9& device, const Scene& scene, const pack::Float4& diffuse_tint) {
    const DWORD light_count = used_light_count(scene);
    for (DWORD index = 0; index < light_count; ++index) {
        D3DLIGHT9 light = scene.lights[index];
        light.Diffuse.r *= diffuse_tint[0];
        light.Diffuse.g *= diffuse_tint[1];
        light.Diffuse.b *= diffuse_tint[2];
        light.Diffuse.a = 1;
        device.SetLight(index, &light);
    }
}

void bind_lighting(DeviceStates& states, const Scene& scene, const pack::Material& material, const Inputs& inputs) {
    if (!inputs.normal) {
        states.set(D3DRS_LIGHTING, FALSE);
        return;
    }
    states.set(D3DRS_LIGHTING, TRUE);

    D3DMATERIAL9 lighting;
    static_assert(sizeof lighting == sizeof material.lighting);
    std::memcpy(&lighting, &material.lighting, sizeof lighting);
    states.device.SetMaterial(&lighting);

    if (inputs.color) {
        states.set(D3DRS_DIFFUSEMATERIALSOURCE, D3DMCS_COLOR1);
        // Direct3D cannot scale a vertex colour before it lights it, and a texture stage would scale the ambient and
        // emissive terms too. Tinting the lights gives the same product.
        set_lights(states.device, scene, material.vertex_tint);
    } else {
        states.set(D3DRS_DIFFUSEMATERIALSOURCE, D3DMCS_MATERIAL);
        set_lights(states.device, scene, white);
    }
}

/// The part of the material's colour that lighting does not apply, and so is left to the texture factor.
pack::Float4 remaining_material_color(const pack::Material& material, const Inputs& inputs) {
    if (inputs.normal && inputs.color)
        return {1, 1, 1, material.vertex_tint[3]}; // The lights carry the rest of the tint.
    if (inputs.normal)
        return white;
    if (inputs.color)
        return material.vertex_tint;
    return material.lighting.diffuse;
}

/// Multiplies the texture, the interpolated colour and the texture factor.
void bind_stages(DeviceStates& states, const Surface& surface, const Inputs& inputs) {
    const bool has_interpolated_color = inputs.normal || inputs.color;
    set_first_stage(states, has_interpolated_color ? D3DTA_DIFFUSE : D3DTA_TFACTOR, surface.texture != nullptr);
    ignore_alpha_of_opaque_texture(states, surface);

    // Stage 1 applies the factor, unless stage 0 has done so or the factor is white.
    const bool is_fading = surface.opacity < 1;
    const bool needs_factor_stage = inputs.color || (has_interpolated_color && is_fading);
    set_stage(states, 1, needs_factor_stage ? D3DTOP_MODULATE : D3DTOP_DISABLE, D3DTA_TFACTOR);

    pack::Float4 factor = remaining_material_color(*surface.material, inputs);
    factor[3] *= surface.opacity;
    states.set(D3DRS_TEXTUREFACTOR, to_d3dcolor(factor));
}

/// Restores the UVs with the texture transform of stage 0.
void bind_uvs(DeviceStates& states, const Inputs& inputs) {
    assert(inputs.uv);
    const auto rows = uv_rows(inputs);
    D3DMATRIX transform{};
    for (std::size_t axis = 0; axis < 2; ++axis) {
        for (std::size_t component = 0; component < 4; ++component)
            transform.m[component][axis] = rows[axis][component];
        transform.m[2][axis] += rows[axis][uv_row_constant]; // A pair is read as (u, v, 1, 0).
    }
    states.device.SetTransform(D3DTS_TEXTURE0, &transform);
    states.set(0, D3DTSS_TEXTURETRANSFORMFLAGS, D3DTTFF_COUNT2);
    states.set(0, D3DTSS_TEXCOORDINDEX, inputs.uv.element->usage_index);
}

} // namespace

bool suits_fixed_function(const pack::Pack& records, const pack::Part& part, const Inputs& inputs) {
    assert(part.declaration < records.declarations.size());
    if (!is_fixed_function_declaration(records, records.declarations[part.declaration]))
        return false;
    const bool plain_position = is_plain_input(inputs.position, Usage::position, ElementType::float3);
    const bool plain_normal = is_plain_input(inputs.normal, Usage::normal, ElementType::float3);
    const bool plain_color = is_plain_input(inputs.color, Usage::color, ElementType::d3dcolor);
    return plain_position && plain_normal && plain_color && is_plain_uv(inputs);
}

void bind_fixed_scene(DeviceStates& states, const Scene& scene) {
    states.device.SetTransform(D3DTS_VIEW, &scene.view);
    states.device.SetTransform(D3DTS_PROJECTION, &scene.projection);

    set_lights(states.device, scene, white);
    const DWORD light_count = used_light_count(scene);
    for (DWORD index = 0; index < fixed_function_light_count; ++index)
        states.device.LightEnable(index, index < light_count ? TRUE : FALSE);
    states.set(D3DRS_AMBIENT, to_d3dcolor({scene.ambient[0], scene.ambient[1], scene.ambient[2], 1}));

    states.set(D3DRS_NORMALIZENORMALS, TRUE);
    states.set(D3DRS_LOCALVIEWER, TRUE);
    states.set(D3DRS_COLORVERTEX, TRUE);
    states.set(D3DRS_AMBIENTMATERIALSOURCE, D3DMCS_MATERIAL);
    states.set(D3DRS_SPECULARMATERIALSOURCE, D3DMCS_MATERIAL);
    states.set(D3DRS_EMISSIVEMATERIALSOURCE, D3DMCS_MATERIAL);
    set_stage(states, 2, D3DTOP_DISABLE);
}

void bind_fixed_material(DeviceStates& states, const Scene& scene, const Shading& shading) {
    bind_lighting(states, scene, *shading.surface.material, shading.inputs);
    bind_stages(states, shading.surface, shading.inputs);
    if (shading.inputs.uv)
        bind_uvs(states, shading.inputs);
}

} // namespace meshc::runtime
