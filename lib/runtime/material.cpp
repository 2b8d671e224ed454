#include "lib/runtime/material.h"

#include "lib/runtime/look.h"

#include <cassert>

namespace meshc::runtime {
namespace {

void bind_alpha_test(DeviceStates& states, const Surface& surface) {
    const pack::Material& material = *surface.material;
    // A fade scales every alpha, so the reference is scaled too and the same texels pass.
    const float reference = static_cast<float>(material.alpha_reference) * detail::fade_of(surface);
    states.set(D3DRS_ALPHATESTENABLE, material.blend == pack::Blend::masked ? TRUE : FALSE);
    states.set(D3DRS_ALPHAFUNC, D3DCMP_GREATEREQUAL);
    states.set(D3DRS_ALPHAREF, static_cast<DWORD>(reference));
}

void bind_blending(DeviceStates& states, const Surface& surface) {
    const bool is_blended_class = surface.material->blend == pack::Blend::blended;
    const bool is_fading = detail::fade_of(surface) < 1;
    states.set(D3DRS_ALPHABLENDENABLE, is_blended_class || is_fading ? TRUE : FALSE);
    states.set(D3DRS_BLENDOP, D3DBLENDOP_ADD);
    states.set(D3DRS_SRCBLEND, D3DBLEND_SRCALPHA);
    states.set(D3DRS_DESTBLEND, D3DBLEND_INVSRCALPHA);

    // A solid model that its tint fades still hides its own far side, or it would change at once as the fade began.
    // A fading level lies on another level, and a flat shadow on itself.
    const bool lies_on_a_surface = surface.opacity < 1 || (surface.flat && is_fading);
    states.set(D3DRS_ZWRITEENABLE, is_blended_class || lies_on_a_surface ? FALSE : TRUE);
}

void set_stage_operations(DeviceStates& states, DWORD stage, D3DTEXTUREOP color_operation, D3DTEXTUREOP alpha_operation,
                          DWORD argument1, DWORD argument2) {
    states.set(stage, D3DTSS_COLOROP, color_operation);
    states.set(stage, D3DTSS_COLORARG1, argument1);
    states.set(stage, D3DTSS_COLORARG2, argument2);
    states.set(stage, D3DTSS_ALPHAOP, alpha_operation);
    states.set(stage, D3DTSS_ALPHAARG1, argument1);
    states.set(stage, D3DTSS_ALPHAARG2, argument2);
}

// A stage whose first argument is a missing texture is disabled with all that follow it, whatever its operation.
void bind_untextured_stage(DeviceStates& states, DWORD color) {
    set_stage(states, 0, D3DTOP_SELECTARG1, color, color);
}

/// Ends the stages after the first, which reads UV set 0 as it is.
void finish_plain_stages(DeviceStates& states) {
    set_stage(states, 1, D3DTOP_DISABLE);
    states.set(0, D3DTSS_TEXCOORDINDEX, 0);
    states.set(0, D3DTSS_TEXTURETRANSFORMFLAGS, D3DTTFF_DISABLE);
}

/// One of `uv_rows`, for the axis 0 (U) or 1 (V). It is all zeros if the UVs lack that axis.
std::array<float, 5> uv_row(const pack::Attribute& uv, std::size_t axis, bool flipped) {
    std::array<float, 5> row{};
    if (axis >= uv.component_count)
        return row;
    float scale = uv.scale[axis];
    float offset = uv.offset[axis];
    if (flipped) {
        scale = -scale;
        offset = 1 - offset;
    }
    row[uv.first_component + axis] = scale;
    row.back() = offset;
    return row;
}

} // namespace

Shading shading_of(const DevicePack& loaded, const pack::Model& model, const pack::Part& part,
                   const pack::Variant* variant, float opacity) {
    assert(part.material < loaded.records.materials.size());
    const detail::PartInputs inputs = detail::inputs_of(loaded.records, model, part, variant);
    return detail::stored_shading(loaded, model, part, inputs, opacity);
}

void bind_surface(DeviceStates& states, const Surface& surface, D3DCULL culling) {
    assert(surface.material != nullptr);
    assert(surface.texture == nullptr || surface.slot != nullptr);
    const bool two_sided = (surface.material->flags & pack::Material::two_sided) != 0;
    states.set(D3DRS_CULLMODE, two_sided ? D3DCULL_NONE : culling);
    bind_alpha_test(states, surface);
    bind_blending(states, surface);
    states.set_texture(surface.texture);
    if (surface.texture != nullptr)
        detail::bind_sampler(states, 0, *surface.slot, surface.filter);
}

void set_stage(DeviceStates& states, DWORD stage, D3DTEXTUREOP operation, DWORD argument1, DWORD argument2) {
    set_stage_operations(states, stage, operation, operation, argument1, argument2);
}

void bind_plain_stages(DeviceStates& states, bool textured) {
    if (textured)
        set_stage(states, 0, D3DTOP_MODULATE, D3DTA_TEXTURE, D3DTA_DIFFUSE);
    else
        bind_untextured_stage(states, D3DTA_DIFFUSE);
    finish_plain_stages(states);
}

std::array<std::array<float, 5>, 2> uv_rows(const Inputs& inputs) {
    if (!inputs.uv)
        return {};
    const pack::Attribute& uv = *inputs.uv.attribute;
    return {uv_row(uv, 0, false), uv_row(uv, 1, inputs.flipped_v)};
}

bool shines(const pack::Material& material) {
    const pack::Float4& specular = material.lighting.specular;
    return specular[0] > 0 || specular[1] > 0 || specular[2] > 0;
}

namespace detail {

void bind_sampler(DeviceStates& states, DWORD sampler, const pack::TextureSlot& slot, pack::Filter filter) {
    states.set_sampler_state(sampler, D3DSAMP_MINFILTER, static_cast<DWORD>(filter));
    states.set_sampler_state(sampler, D3DSAMP_MAGFILTER, static_cast<DWORD>(filter));
    states.set_sampler_state(sampler, D3DSAMP_MIPFILTER, D3DTEXF_LINEAR);
    states.set_sampler_state(sampler, D3DSAMP_ADDRESSU, static_cast<DWORD>(slot.wrap_u));
    states.set_sampler_state(sampler, D3DSAMP_ADDRESSV, static_cast<DWORD>(slot.wrap_v));
}

void bind_modulation(DeviceStates& states, DWORD stage, const Surface& surface, DWORD own, DWORD color) {
    const D3DTEXTUREOP color_operation = surface.flat ? D3DTOP_SELECTARG2 : D3DTOP_MODULATE;
    const D3DTEXTUREOP alpha_operation = ignores_own_alpha(surface) ? D3DTOP_SELECTARG2 : D3DTOP_MODULATE;
    set_stage_operations(states, stage, color_operation, alpha_operation, own, color);
}

void bind_texture_stage(DeviceStates& states, const Surface& surface, DWORD color) {
    if (surface.texture != nullptr)
        bind_modulation(states, 0, surface, D3DTA_TEXTURE, color);
    else
        bind_untextured_stage(states, color);
}

void bind_shader_stages(DeviceStates& states, const Surface& surface) {
    bind_texture_stage(states, surface, D3DTA_DIFFUSE);
    finish_plain_stages(states);
}

} // namespace detail

} // namespace meshc::runtime
