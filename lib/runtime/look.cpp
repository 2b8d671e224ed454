#include "lib/runtime/look.h"

#include <algorithm>
#include <cstring>

namespace meshc::runtime::detail {
namespace {

/// For an override's texture on a material that has none.
constexpr pack::TextureSlot repeating_slot = {pack::TextureRole::diffuse, pack::none, 0, pack::Wrap::repeat,
                                              pack::Wrap::repeat};
/// The flat colour of a blended material covers all but its clear texels, whose alpha is below this.
constexpr std::uint32_t min_visible_alpha = 9;

/// What remains of a material's opacity under an override's colours. A blended material takes their alpha as its own.
float override_opacity(const pack::Material& material, const Appearance& appearance) {
    if (!appearance.colors || appearance.flat || material.blend == pack::Blend::blended)
        return 1;
    const float own_alpha = colors_of(material).Diffuse.a;
    const float new_alpha = (std::max)(appearance.colors->Diffuse.a, 0.0F);
    return new_alpha < own_alpha ? new_alpha / own_alpha : 1;
}

void replace_colors(const D3DMATERIAL9& colors, pack::Material& material) {
    const float own_alpha = colors_of(material).Diffuse.a;
    std::memcpy(&material.lighting, &colors, sizeof colors);
    if (material.blend != pack::Blend::blended)
        material.lighting.diffuse[3] = own_alpha;
    material.vertex_tint = material.lighting.diffuse;
}

void replace_texture(IDirect3DTexture9* texture, const PartInputs& inputs, Shading& shading) {
    const bool is_shown = texture != nullptr && inputs.diffuse.uv;
    shading.surface.texture = is_shown ? texture : nullptr;
    shading.inputs.uv = is_shown ? inputs.diffuse.uv : pack::AttributeReader();
    if (shading.surface.slot == nullptr)
        shading.surface.slot = &repeating_slot;
}

/// Leaves only what gives the part its outline.
void flatten(pack::Material& material, Shading& shading) {
    shading.surface.flat = true;
    shading.inputs.normal = {};
    if (material.blend == pack::Blend::opaque) {
        shading.surface.texture = nullptr;
        shading.inputs.uv = {};
        shading.inputs.color = {};
    }
    if (material.blend == pack::Blend::blended) {
        material.blend = pack::Blend::masked;
        material.alpha_reference = min_visible_alpha;
        material.lighting.diffuse[3] = 1;
        material.vertex_tint[3] = 1;
    }
}

} // namespace

Shading stored_shading(const DevicePack& loaded, const pack::Model& model, const pack::Part& part,
                       const PartInputs& inputs, float opacity) {
    const pack::Material& material = loaded.records.materials[part.material];
    const TextureInput& diffuse = inputs.diffuse;
    Shading shading{{&material, diffuse.slot, nullptr, opacity, diffuse.filter}, {}};
    if (diffuse.slot != nullptr && diffuse.uv)
        shading.surface.texture = loaded.textures[diffuse.slot->texture].get();

    shading.inputs.position = inputs.position;
    if ((material.flags & pack::Material::unlit) == 0)
        shading.inputs.normal = inputs.normal;
    if ((material.flags & pack::Material::vertex_colors) != 0)
        shading.inputs.color = inputs.color;
    if (shading.surface.texture != nullptr)
        shading.inputs.uv = diffuse.uv;
    shading.inputs.flipped_v = (model.flags & pack::Model::flipped_v) != 0;
    return shading;
}

bool is_see_through(const PartDraw& draw) {
    const pack::Material& material = draw.loaded.records.materials[draw.part.material];
    const Appearance& appearance = draw.appearance;
    const bool is_blended = material.blend == pack::Blend::blended && !appearance.flat;
    return is_blended || draw.opacity * appearance.tint[3] * override_opacity(material, appearance) < 1;
}

Look::Look(const PartDraw& draw, const PartInputs& inputs, const Shading& stored)
    : shading(stored), cull(draw.appearance.cull), material_(*stored.surface.material) {
    const Appearance& appearance = draw.appearance;
    shading.surface.material = &material_;
    for (std::size_t channel = 0; channel < appearance.tint.size(); ++channel)
        shading.surface.tint[channel] *= appearance.tint[channel];
    shading.surface.tint[3] *= override_opacity(material_, appearance);

    if (appearance.colors && !appearance.flat)
        replace_colors(*appearance.colors, material_);
    if (appearance.texture)
        replace_texture(*appearance.texture, inputs, shading);
    if (appearance.flat)
        flatten(material_, shading);

    if (cull == Cull::material)
        cull = (material_.flags & pack::Material::two_sided) != 0 ? Cull::none : Cull::back;
    material_.flags &= ~pack::Material::two_sided;
}

void Look::add_maps(const DevicePack& loaded, const PartInputs& inputs) {
    if (!is_lit())
        return;
    for (std::size_t map = 0; map < maps.size(); ++map) {
        if (const pack::TextureSlot* slot = inputs.maps[map].slot)
            maps[map] = loaded.textures[slot->texture].get();
    }
    if (has_maps())
        shading.inputs.uv = inputs.diffuse.uv; // The maps may share these UVs, even with no diffuse texture.
}

bool Look::has_maps() const {
    return std::any_of(maps.begin(), maps.end(), [](const IDirect3DTexture9* map) { return map != nullptr; });
}

} // namespace meshc::runtime::detail
