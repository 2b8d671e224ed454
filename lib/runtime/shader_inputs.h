// Feeds the built-in shaders. They have fixed inputs, so each layout gets a declaration that maps its elements to
// those.
#pragma once

#include "lib/runtime/material.h"
#include "lib/runtime/scene.h"
#include "lib/runtime/vertex_buffer.h"

#include <map>

namespace meshc::runtime {

/// The shaders' constant registers. Scales and offsets come in pairs.
namespace registers {
inline constexpr UINT view_projection = 0; ///< 4 columns.
inline constexpr UINT world = 4;           ///< 3 columns.
inline constexpr UINT position = 7, next_position = 9, normal = 11, next_normal = 13, color = 15;
inline constexpr UINT uv = 17;     ///< U's factors, V's, then their constants.
inline constexpr UINT eye = 20;    ///< With the specular power; then the ambient and emissive terms.
inline constexpr UINT blend = 22;  ///< Towards the next level; then 1 if unlit.
inline constexpr UINT lights = 24; ///< 5 each: place, attenuation and range, cone, diffuse and falloff, specular.
inline constexpr UINT first_free = lights + 5 * max_lights;
} // namespace registers

/// Where one input of a shader comes from.
struct Feed {
    D3DDECLUSAGE usage;
    BYTE usage_index;
    IDirect3DVertexBuffer9* buffer = nullptr; ///< Null feeds zeros.
    UINT stream_offset = 0;
    UINT stride = 0;
    WORD offset = 0;
    BYTE type = D3DDECLTYPE_FLOAT4;
};

Feed feed_of(const DevicePack& loaded, const pack::AttributeReader& input, D3DDECLUSAGE usage, BYTE usage_index = 0);

/// An attribute's scale and offset as two registers. The components that it lacks become those of `fallback`.
std::array<pack::Float4, 2> restoring(const pack::AttributeReader& input, const pack::Float4& fallback = {});

void set_matrix(IDirect3DDevice9& device, UINT first_register, const D3DMATRIX& matrix, UINT columns);

/// Sets the constants for a material and a layout, and gives the feeds that every built-in shader has.
std::vector<Feed> bind_shader_material(DeviceStates& states, const Scene& scene, const DevicePack& loaded,
                                       const Shading& shading, const pack::AttributeReader& next_position,
                                       const pack::AttributeReader& next_normal);

/// The shaders and declarations made so far. They survive `Reset`.
class ShaderCache {
public:
    /// Binds the shader, a declaration and the feeds' streams, in their order, and gives how many streams.
    Status bind(DeviceStates& states, const D3DCAPS9& caps, const DWORD* shader, std::vector<Feed> feeds,
                UINT& stream_count);

private:
    std::map<const DWORD*, ComPtr<IDirect3DVertexShader9>> shaders_;
    std::map<std::string, ComPtr<IDirect3DVertexDeclaration9>> declarations_; ///< By their elements' bytes.
    VertexBuffer zeros_;
};

} // namespace meshc::runtime
