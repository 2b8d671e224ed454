#include "lib/runtime/fixed_function.h"

#include "formats/pack/d3d9_rules.h"

#include <cassert>
#include <cstring>

namespace meshc::runtime {
namespace {

using detail::is_plain_input;
using pack::ElementType;
using pack::Usage;

constexpr pack::Float4 white = {1, 1, 1, 1};
/// `bind_fixed_scene` turns off those of these lights that the scene does not use.
constexpr DWORD fixed_function_light_count = 8;
/// The last entry of each of `uv_rows`.
constexpr std::size_t uv_row_constant = 4;
constexpr std::array<std::array<float, 5>, 2> unchanged_uv_rows = {{{1, 0, 0, 0, 0}, {0, 1, 0, 0, 0}}};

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

void multiply_rgb(const pack::Float4& factor, D3DCOLORVALUE& color) {
    color.r *= factor[0];
    color.g *= factor[1];
    color.b *= factor[2];
}

/// Sets the scene's lights and its ambient light, each times a factor.
void set_lights(DeviceStates& states, const Scene& scene, const pack::Float4& diffuse, const pack::Float4& ambient) {
    for (DWORD index = 0; index < detail::light_count_of(scene); ++index) {
        D3DLIGHT9 light = scene.lights[index];
        multiply_rgb(diffuse, light.Diffuse);
        multiply_rgb(ambient, light.Ambient);
        light.Diffuse.a = 1;
        states.set_light(index, light);
    }
    states.scale_ambient(ambient);
}

void bind_lighting(DeviceStates& states, const Scene& scene, const Surface& surface, const Inputs& inputs) {
    if (!inputs.normal) {
        states.set(D3DRS_LIGHTING, FALSE);
        return;
    }
    states.set(D3DRS_LIGHTING, TRUE);

    const pack::Material& material = *surface.material;
    D3DMATERIAL9 colors;
    std::memcpy(&colors, &material.lighting, sizeof colors);
    multiply_rgb(surface.tint, colors.Specular); // The highlight is added after the stages, which tint the rest.
    states.set_material(colors);

    const D3DMATERIALCOLORSOURCE source = inputs.color ? D3DMCS_COLOR1 : D3DMCS_MATERIAL;
    states.set(D3DRS_DIFFUSEMATERIALSOURCE, source);
    states.set(D3DRS_AMBIENTMATERIALSOURCE, source);
    // A vertex colour takes the place of the material's colours, and cannot be scaled before it is lit. Scaling the
    // lights gives the same product.
    if (inputs.color)
        set_lights(states, scene, material.vertex_tint, material.lighting.ambient);
    else
        set_lights(states, scene, white, white);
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
    detail::bind_texture_stage(states, surface, has_interpolated_color ? D3DTA_DIFFUSE : D3DTA_TFACTOR);

    pack::Float4 factor = remaining_material_color(*surface.material, inputs);
    if (surface.flat)
        factor = {1, 1, 1, factor[3]};
    if (detail::ignores_own_alpha(surface))
        factor[3] = 1;
    for (std::size_t channel = 0; channel < 3; ++channel)
        factor[channel] *= surface.tint[channel];
    factor[3] *= detail::fade_of(surface);
    states.set(D3DRS_TEXTUREFACTOR, to_d3dcolor(factor));

    // Stage 1 applies the factor, unless stage 0 has done so or it would change nothing.
    if (has_interpolated_color && (factor != white || surface.flat))
        detail::bind_modulation(states, 1, surface, D3DTA_CURRENT, D3DTA_TFACTOR);
    else
        set_stage(states, 1, D3DTOP_DISABLE);
}

/// Restores the UVs with the texture transform of stage 0.
void bind_uvs(DeviceStates& states, const Inputs& inputs) {
    assert(inputs.uv);
    states.set(0, D3DTSS_TEXCOORDINDEX, inputs.uv.element->usage_index);
    const auto rows = uv_rows(inputs);
    if (rows == unchanged_uv_rows) {
        states.set(0, D3DTSS_TEXTURETRANSFORMFLAGS, D3DTTFF_DISABLE);
        return;
    }

    D3DMATRIX transform{};
    for (std::size_t axis = 0; axis < 2; ++axis) {
        for (std::size_t component = 0; component < 4; ++component)
            transform.m[component][axis] = rows[axis][component];
        transform.m[2][axis] += rows[axis][uv_row_constant]; // A pair is read as (u, v, 1, 0).
    }
    states.set_texture_transform(transform);
    states.set(0, D3DTSS_TEXTURETRANSFORMFLAGS, D3DTTFF_COUNT2);
}

} // namespace

bool detail::is_plain_input(const pack::AttributeReader& input, Usage usage, ElementType type) {
    if (!input)
        return true;
    const pack::Element& element = *input.element;
    const pack::Attribute& attribute = *input.attribute;
    const bool has_standard_element = element.usage == usage && element.usage_index == 0 && element.type == type;
    const bool is_unscaled = attribute.scale == pack::Float4{1, 1, 1, 1} && attribute.offset == pack::Float4{};
    return has_standard_element && attribute.first_component == 0 && is_unscaled;
}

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

    states.set(D3DRS_AMBIENT, to_d3dcolor({scene.ambient[0], scene.ambient[1], scene.ambient[2], 1}));
    set_lights(states, scene, white, white);
    const DWORD light_count = detail::light_count_of(scene);
    for (DWORD index = 0; index < fixed_function_light_count; ++index)
        states.device.LightEnable(index, index < light_count ? TRUE : FALSE);

    states.set(D3DRS_NORMALIZENORMALS, TRUE);
    states.set(D3DRS_LOCALVIEWER, TRUE);
    states.set(D3DRS_COLORVERTEX, TRUE);
    states.set(D3DRS_AMBIENTMATERIALSOURCE, D3DMCS_MATERIAL);
    states.set(D3DRS_SPECULARMATERIALSOURCE, D3DMCS_MATERIAL);
    states.set(D3DRS_EMISSIVEMATERIALSOURCE, D3DMCS_MATERIAL);
    set_stage(states, 2, D3DTOP_DISABLE);
}

void bind_fixed_material(DeviceStates& states, const Scene& scene, const Shading& shading) {
    bind_lighting(states, scene, shading.surface, shading.inputs);
    bind_stages(states, shading.surface, shading.inputs);
    if (shading.inputs.uv)
        bind_uvs(states, shading.inputs);
}

} // namespace meshc::runtime
