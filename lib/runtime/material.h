// The states of a material that are the same under fixed function and under the built-in shaders.
#pragma once

#include "formats/pack/attribute_reader.h"
#include "lib/runtime/device_pack.h"
#include "lib/runtime/device_states.h"

namespace meshc::runtime {

/// A material with its diffuse texture.
struct Surface {
    const pack::Material* material;
    const pack::TextureSlot* slot; ///< The diffuse slot. It may be null if `texture` is.
    IDirect3DTexture9* texture;    ///< Null if there is none to show.
    float opacity = 1;             ///< Below 1 while a level fades.
    pack::Filter filter = pack::Filter::linear;
    pack::Float4 tint = {1, 1, 1, 1}; ///< As in `Instance`.
    bool flat = false;                ///< The colour is the tint's alone.
};

/// The vertex attributes that shading reads. One that the material does not use is absent.
struct Inputs {
    pack::AttributeReader position;
    pack::AttributeReader normal;
    pack::AttributeReader color;
    pack::AttributeReader uv;
    bool flipped_v = false;
};

struct Shading {
    Surface surface;
    Inputs inputs;
};

/// Looks up a part's material, texture and vertex attributes. `variant` is one of the model's, or null.
Shading shading_of(const DevicePack& loaded, const pack::Model& model, const pack::Part& part,
                   const pack::Variant* variant, float opacity);

/// Sets culling, blending, the alpha test, the texture and its sampler.
void bind_surface(DeviceStates& states, const Surface& surface, D3DCULL culling);

/// Gives a texture stage the same operation and arguments for colour and for alpha.
void set_stage(DeviceStates& states, DWORD stage, D3DTEXTUREOP operation, DWORD argument1 = D3DTA_TEXTURE,
               DWORD argument2 = D3DTA_CURRENT);

/// Sets the texture stages to give the vertex colour, times the texture at UV set 0 if `textured`.
void bind_plain_stages(DeviceStates& states, bool textured);

/// How to decode the stored UVs: a row for U, and one for V with its origin at the top. Each row has a factor for each
/// of the element's four components, then a constant to add. Both are zero if there are no UVs.
std::array<std::array<float, 5>, 2> uv_rows(const Inputs& inputs);

/// Whether the material has a specular colour.
bool shines(const pack::Material& material);

namespace detail {

/// What the surface's own alpha is multiplied by.
inline float fade_of(const Surface& surface) {
    return surface.opacity * surface.tint[3];
}

/// An opaque material is blended while it fades, and must still ignore the alpha of its texture and its colours.
inline bool ignores_own_alpha(const Surface& surface) {
    return surface.material->blend == pack::Blend::opaque && fade_of(surface) < 1;
}

void bind_sampler(DeviceStates& states, DWORD sampler, const pack::TextureSlot& slot, pack::Filter filter);

/// Sets a stage to multiply `color`, such as D3DTA_DIFFUSE, by `own`, such as D3DTA_TEXTURE. It leaves out the colour
/// or the alpha of `own` if the surface ignores that.
void bind_modulation(DeviceStates& states, DWORD stage, const Surface& surface, DWORD own, DWORD color);

/// Sets stage 0 to give `color` times the surface's texture, if it has one.
void bind_texture_stage(DeviceStates& states, const Surface& surface, DWORD color);

/// Like `bind_plain_stages`, for a surface whose vertex colour comes from a shader.
void bind_shader_stages(DeviceStates& states, const Surface& surface);

} // namespace detail

} // namespace meshc::runtime
