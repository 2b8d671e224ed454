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

/// Sets stage 0 to give `color`, such as D3DTA_DIFFUSE, times the texture if `textured`.
void set_first_stage(DeviceStates& states, DWORD color, bool textured);

/// Sets the texture stages to give the vertex colour, times the texture at UV set 0 if `textured`.
void bind_plain_stages(DeviceStates& states, bool textured);

/// Call after stage 0 is set. An opaque material is blended while it fades, and must still ignore its texture's alpha.
void ignore_alpha_of_opaque_texture(DeviceStates& states, const Surface& surface);

/// How to decode the stored UVs: a row for U, and one for V with its origin at the top. Each row has a factor for each
/// of the element's four components, then a constant to add. Both are zero if there are no UVs.
std::array<std::array<float, 5>, 2> uv_rows(const Inputs& inputs);

/// Whether the material has a specular colour.
bool shines(const pack::Material& material);

} // namespace meshc::runtime
