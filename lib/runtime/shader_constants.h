// The float constants of the built-in shaders. Each struct is a run of registers, which one call sets.
#pragma once

#include "lib/runtime/look.h"
#include "lib/runtime/shader_inputs.h"

namespace meshc::runtime::detail {

enum class ShaderKind { plain, instanced, skinned };

/// A scale, then an offset, as `restoring` gives them.
using ScaleAndOffset = std::array<pack::Float4, 2>;

/// Dotted with an element, the factors give U and V, to which the offset's x and y are added.
struct UvConstants {
    pack::Float4 u_factors;
    pack::Float4 v_factors;
    pack::Float4 offset; ///< For a map, z is 1 if it reads the diffuse texture's element.
};

struct LightConstants {
    pack::Float4 position;    ///< With w = 1. For a directional light, the direction towards it, with w = 0.
    pack::Float4 attenuation; ///< The constant, linear and quadratic terms, then the range.
    pack::Float4 cone;     ///< Dotted with (direction to the light, 1), it is 0 at the outer cone and 1 at the inner.
    pack::Float4 diffuse;  ///< With the cone's falloff exponent in w.
    pack::Float4 specular; ///< Multiplied by the material's.
};

/// From c0. `registers` in shader_inputs.h names these for a program's own shaders.
struct CommonConstants {
    std::array<pack::Float4, 4> view_projection; ///< Columns.
    std::array<pack::Float4, 3> world;           ///< The first three columns.
    ScaleAndOffset position;
    ScaleAndOffset next_position;
    ScaleAndOffset normal;
    ScaleAndOffset next_normal;
    ScaleAndOffset color; ///< From the stored vertex colour to the diffuse colour.
    UvConstants uv;
    pack::Float4 eye_and_specular_power;
    pack::Float4 ambient_and_emissive;
    pack::Float4 blend;    ///< The blend towards the next level; 1 if unlit; -1 for back faces and 1 for front ones.
    pack::Float4 literals; ///< The shader defines these itself.
    std::array<LightConstants, max_lights> lights;
};

/// From c232, above the registers that a program's shader is likely to use. The skinning shader has bones here.
using MapUvConstants = std::array<UvConstants, map_roles.size()>;
inline constexpr UINT map_uv_register = 232;

/// From c241.
struct ExtraConstants {
    pack::Float4 last_world_column; ///< The instanced shader reads this and the tint from each instance instead.
    pack::Float4 tint;
    pack::Float4 emissive;
    ScaleAndOffset vertex_color;
    std::array<pack::Float4, 3> light_ambient; ///< Red, green and blue of the point and spot lights, last light first.
    pack::Float4 depth_plane;                  ///< Dotted with a world position, it gives the depth.
    pack::Float4 fog;                          ///< See `fog_terms`.
    ScaleAndOffset tangent;
    ScaleAndOffset binormal;
    pack::Float4 fog_by_range; ///< 1 or 0, in x.
};
inline constexpr UINT extra_register = 241;

/// From c0 of the pixel shader. In the arrays, each register has a component for each light, last light first.
struct PixelConstants {
    std::array<pack::Float4, 3> light_positions; ///< X, Y and Z, from the eye.
    std::array<pack::Float4, 3> light_diffuse;   ///< Red, green and blue.
    std::array<pack::Float4, 3> light_specular;  ///< Multiplied by the material's.
    pack::Float4 emissive_and_min_alpha;         ///< The emissive map's factor, and 1 to ignore the texture's alpha.
    pack::Float4 specular_power;                 ///< The power, then minus half of it.
};

template <class Constants>
inline constexpr UINT register_count = sizeof(Constants) / sizeof(pack::Float4);

template <class Constants>
const float* floats_of(const Constants& constants) {
    return reinterpret_cast<const float*>(&constants);
}

std::array<pack::Float4, 4> columns_of(const D3DMATRIX& matrix);

/// The camera and the lights, with the rest 0.
CommonConstants scene_constants(const Scene& scene);

/// Adds a material and a vertex layout to `scene_constants`. The world and the blend are left.
void add_shading(const Scene& scene, const Shading& shading, const pack::AttributeReader& next_position,
                 const pack::AttributeReader& next_normal, CommonConstants& constants);

/// Which side of its triangles a pass lights.
enum class Side { front, back };

/// `CommonConstants::blend`.
pack::Float4 blend_register(const PartDraw& draw, const PartInputs& inputs, const Look& look, Side side);

/// Sets i0, which drives the vertex shader's loop over the lights.
void set_light_loop(IDirect3DDevice9& device, UINT light_count);

ExtraConstants extra_constants(const Scene& scene, const Fog& fog, ShaderKind kind, const D3DMATRIX& world,
                               const Look& look, const PartInputs& inputs);
MapUvConstants map_uv_constants(const Look& look, const PartInputs& inputs);
PixelConstants pixel_constants(const PartDraw& draw, const Look& look, const CommonConstants& common, UINT light_count);

} // namespace meshc::runtime::detail
