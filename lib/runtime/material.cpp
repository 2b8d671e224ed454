#include "lib/runtime/material.h"

#include <cassert>

namespace meshc::runtime {
namespace {

void bind_alpha_test(DeviceStates& states, const Surface& surface) {
    const pack::Material& material = *surface.material;
    // A fade scales every alpha, so the reference is scaled too and the same texels pass.
    const float reference = static_cast<float>(material.alpha_reference) * surface.opacity;
    states.set(D3DRS_ALPHATESTENABLE, material.blend == pack::Blend::masked ? TRUE : FALSE);
    states.set(D3DRS_ALPHAFUNC, D3DCMP_GREATEREQUAL);
    states.set(D3DRS_ALPHAREF, static_cast<DWORD>(reference));
}

void bind_blending(DeviceStates& states, const Surface& surface) {
    const bool blended = surface.material->blend == pack::Blend::blended || surface.opacity < 1;
    states.set(D3DRS_ALPHABLENDENABLE, blended ? TRUE : FALSE);
    states.set(D3DRS_BLENDOP, D3DBLENDOP_ADD);
    states.set(D3DRS_SRCBLEND, D3DBLEND_SRCALPHA);
    states.set(D3DRS_DESTBLEND, D3DBLEND_INVSRCALPHA);
    states.set(D3DRS_ZWRITEENABLE, blended ? FALSE : TRUE);
}

void bind_sampler(DeviceStates& states, const pack::TextureSlot& slot, pack::Filter filter) {
    states.set(D3DSAMP_MINFILTER, static_cast<DWORD>(filter));
    states.set(D3DSAMP_MAGFILTER, static_cast<DWORD>(filter));
    states.set(D3DSAMP_MIPFILTER, D3DTEXF_LINEAR);
    states.set(D3DSAMP_ADDRESSU, static_cast<DWORD>(slot.wrap_u));
    states.set(D3DSAMP_ADDRESSV, static_cast<DWORD>(slot.wrap_v));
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
    const pack::Pack& records = loaded.records;
    assert(part.material < records.materials.size());
    const pack::Material& material = records.materials[part.material];
    const pack::TextureSlot* slot = records.find_slot(material, pack::TextureRole::diffuse);
    IDirect3DTexture9* texture = slot != nullptr ? loaded.textures[slot->texture].get() : nullptr;
    const bool is_lit = (material.flags & pack::Material::unlit) == 0;
    const bool uses_vertex_colors = (material.flags & pack::Material::vertex_colors) != 0;

    Inputs inputs;
    inputs.position = pack::AttributeReader(records, model, part, pack::Semantic::position, 0, variant);
    if (is_lit)
        inputs.normal = pack::AttributeReader(records, model, part, pack::Semantic::normal, 0, variant);
    if (uses_vertex_colors)
        inputs.color = pack::AttributeReader(records, model, part, pack::Semantic::color, 0, variant);
    if (texture != nullptr)
        inputs.uv = pack::AttributeReader(records, model, part, pack::Semantic::uv, slot->uv_set, variant);
    inputs.flipped_v = (model.flags & pack::Model::flipped_v) != 0;

    if (!inputs.uv)
        texture = nullptr;
    const Surface surface{&material, slot, texture, opacity, records.filter_of(material, pack::TextureRole::diffuse)};
    return {surface, inputs};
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
        bind_sampler(states, *surface.slot, surface.filter);
}

void set_stage(DeviceStates& states, DWORD stage, D3DTEXTUREOP operation, DWORD argument1, DWORD argument2) {
    states.set(stage, D3DTSS_COLOROP, operation);
    states.set(stage, D3DTSS_COLORARG1, argument1);
    states.set(stage, D3DTSS_COLORARG2, argument2);
    states.set(stage, D3DTSS_ALPHAOP, operation);
    states.set(stage, D3DTSS_ALPHAARG1, argument1);
    states.set(stage, D3DTSS_ALPHAARG2, argument2);
}

// A stage whose first argument is a missing texture is disabled with all that follow it, whatever its operation.
void set_first_stage(DeviceStates& states, DWORD color, bool textured) {
    if (textured)
        set_stage(states, 0, D3DTOP_MODULATE, D3DTA_TEXTURE, color);
    else
        set_stage(states, 0, D3DTOP_SELECTARG1, color, color);
}

void bind_plain_stages(DeviceStates& states, bool textured) {
    set_first_stage(states, D3DTA_DIFFUSE, textured);
    set_stage(states, 1, D3DTOP_DISABLE);
    states.set(0, D3DTSS_TEXCOORDINDEX, 0);
    states.set(0, D3DTSS_TEXTURETRANSFORMFLAGS, D3DTTFF_DISABLE);
}

void ignore_alpha_of_opaque_texture(DeviceStates& states, const Surface& surface) {
    const bool is_opaque = surface.material->blend == pack::Blend::opaque;
    if (is_opaque && surface.opacity < 1 && surface.texture != nullptr)
        states.set(0, D3DTSS_ALPHAOP, D3DTOP_SELECTARG2);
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

} // namespace meshc::runtime
