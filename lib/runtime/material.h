// The states of a material that are the same under fixed function and under the built-in shaders.
#pragma once

#include "formats/pack/attribute_reader.h"
#include "lib/runtime/device_pack.h"
#include "lib/runtime/device_states.h"

namespace meshc::runtime {

struct Surface {
    const pack::Material* material;
    const pack::TextureSlot* slot;
    IDirect3DTexture9* texture; ///< Null if there is none to show.
    float opacity = 1;          ///< Below 1 while a level fades.
};

/// What a part's vertices give to its material. An input that the material does not use is absent.
struct Inputs {
    pack::AttributeReader position, normal, color, uv;
    bool flipped_v = false;
};

struct Shading {
    Surface surface;
    Inputs inputs;
};

Shading shading_of(const DevicePack& loaded, const pack::Model& model, const pack::Part& part,
                   const pack::Variant* variant, float opacity);

/// Culling, blending, the alpha test, the texture and its sampling.
void bind_surface(DeviceStates& states, const Surface& surface, D3DCULL culling);

/// Sets the colour and the alpha of a texture stage alike.
void set_stage(DeviceStates& states, DWORD stage, D3DTEXTUREOP operation, DWORD first = D3DTA_TEXTURE,
               DWORD second = D3DTA_CURRENT);

/// The vertex's colour, times the texture at its first UVs.
void bind_plain_stages(DeviceStates& states, bool textured);

/// U, then V from the top, each as factors for the four components of its element and then a constant.
std::array<std::array<float, 5>, 2> uv_rows(const Inputs& inputs);

bool shines(const pack::Material& material);

} // namespace meshc::runtime
