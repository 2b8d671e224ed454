#include "lib/runtime/material.h"

namespace meshc::runtime {

Shading shading_of(const DevicePack& loaded, const pack::Model& model, const pack::Part& part,
                   const pack::Variant* variant, float opacity) {
    const pack::Material& material = loaded.records.materials[part.material];
    const pack::TextureSlot* slot = loaded.records.find_slot(material, pack::TextureRole::diffuse);
    IDirect3DTexture9* const texture = slot != nullptr ? loaded.textures[slot->texture].get() : nullptr;
    const auto find = [&](bool used, pack::Semantic semantic, std::uint32_t set) {
        return used ? pack::AttributeReader(loaded.records, model, part, semantic, set, variant)
                    : pack::AttributeReader();
    };
    const Inputs inputs{find(true, pack::Semantic::position, 0),
                        find((material.flags & pack::Material::unlit) == 0, pack::Semantic::normal, 0),
                        find((material.flags & pack::Material::vertex_colors) != 0, pack::Semantic::color, 0),
                        find(texture != nullptr, pack::Semantic::uv, slot != nullptr ? slot->uv_set : 0),
                        (model.flags & pack::Model::flipped_v) != 0};
    return {{&material, slot, inputs.uv ? texture : nullptr, opacity}, inputs};
}

void bind_surface(DeviceStates& states, const Surface& surface, D3DCULL culling) {
    const pack::Material& material = *surface.material;
    const bool blended = material.blend == pack::Blend::blended || surface.opacity < 1;
    states.set(D3DRS_CULLMODE, (material.flags & pack::Material::two_sided) != 0 ? D3DCULL_NONE : culling);
    states.set(D3DRS_ALPHATESTENABLE, material.blend == pack::Blend::masked ? TRUE : FALSE);
    states.set(D3DRS_ALPHAFUNC, D3DCMP_GREATEREQUAL);
    states.set(D3DRS_ALPHAREF, static_cast<DWORD>(static_cast<float>(material.alpha_reference) * surface.opacity));
    states.set(D3DRS_ALPHABLENDENABLE, blended ? TRUE : FALSE);
    states.set(D3DRS_BLENDOP, D3DBLENDOP_ADD);
    states.set(D3DRS_SRCBLEND, D3DBLEND_SRCALPHA);
    states.set(D3DRS_DESTBLEND, D3DBLEND_INVSRCALPHA);
    states.set(D3DRS_ZWRITEENABLE, blended ? FALSE : TRUE);
    states.set_texture(surface.texture);
    if (surface.texture == nullptr)
        return;
    for (const auto filter : {D3DSAMP_MINFILTER, D3DSAMP_MAGFILTER, D3DSAMP_MIPFILTER})
        states.set(filter, D3DTEXF_LINEAR);
    states.set(D3DSAMP_ADDRESSU, static_cast<DWORD>(surface.slot->wrap_u));
    states.set(D3DSAMP_ADDRESSV, static_cast<DWORD>(surface.slot->wrap_v));
}

void set_stage(DeviceStates& states, DWORD stage, D3DTEXTUREOP operation, DWORD first, DWORD second) {
    states.set(stage, D3DTSS_COLOROP, operation);
    states.set(stage, D3DTSS_COLORARG1, first);
    states.set(stage, D3DTSS_COLORARG2, second);
    states.set(stage, D3DTSS_ALPHAOP, operation);
    states.set(stage, D3DTSS_ALPHAARG1, first);
    states.set(stage, D3DTSS_ALPHAARG2, second);
}

void bind_plain_stages(DeviceStates& states, bool textured) {
    set_stage(states, 0, textured ? D3DTOP_MODULATE : D3DTOP_SELECTARG2, D3DTA_TEXTURE, D3DTA_DIFFUSE);
    set_stage(states, 1, D3DTOP_DISABLE);
    states.set(0, D3DTSS_TEXCOORDINDEX, 0);
    states.set(0, D3DTSS_TEXTURETRANSFORMFLAGS, D3DTTFF_DISABLE);
}

std::array<std::array<float, 5>, 2> uv_rows(const Inputs& inputs) {
    std::array<std::array<float, 5>, 2> rows{};
    for (std::size_t axis = 0; inputs.uv && axis < 2 && axis < inputs.uv.attribute->component_count; ++axis) {
        const pack::Attribute& uv = *inputs.uv.attribute;
        const bool flip = inputs.flipped_v && axis == 1;
        rows[axis][uv.first_component + axis] = flip ? -uv.scale[axis] : uv.scale[axis];
        rows[axis][4] = flip ? 1 - uv.offset[axis] : uv.offset[axis];
    }
    return rows;
}

bool shines(const pack::Material& material) {
    const pack::Float4& specular = material.lighting.specular;
    return specular[0] > 0 || specular[1] > 0 || specular[2] > 0;
}

} // namespace meshc::runtime
