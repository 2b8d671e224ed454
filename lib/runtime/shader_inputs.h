// The constants and vertex inputs that the built-in shaders share, for a program's own shader that reads them too.
#pragma once

#include "lib/runtime/material.h"
#include "lib/runtime/scene.h"
#include "lib/runtime/vertex_buffer.h"

#include <array>
#include <map>
#include <string>
#include <vector>

namespace meshc::runtime {

/// The shaders' float constant registers.
namespace registers {
inline constexpr UINT view_projection = 0; ///< 4 columns.
inline constexpr UINT world = 4;           ///< 3 columns.

// Two registers each: the scale, then the offset, that decode the attribute.
inline constexpr UINT position = 7;
inline constexpr UINT next_position = 9;
inline constexpr UINT normal = 11;
inline constexpr UINT next_normal = 13;
inline constexpr UINT color = 15;

inline constexpr UINT uv = 17;     ///< 3 registers: U's factors, V's factors, and their two constants.
inline constexpr UINT eye = 20;    ///< 2 registers: the eye with the specular power in w, and ambient plus emissive.
inline constexpr UINT blend = 22;  ///< x is the blend towards the next level of detail, and y is 1 if unlit.
inline constexpr UINT lights = 24; ///< 5 per light: position, attenuation, cone, diffuse and specular.
inline constexpr UINT first_free = lights + 5 * max_lights;
} // namespace registers

/// Where one input of a shader comes from.
struct Feed {
    D3DDECLUSAGE usage;
    BYTE usage_index;
    IDirect3DVertexBuffer9* buffer = nullptr; ///< If null, the input reads zeros.
    UINT stream_offset = 0;                   ///< Bytes from the start of the buffer to the first vertex.
    UINT stride = 0;
    WORD offset = 0; ///< Bytes from the start of a vertex to the element.
    BYTE type = D3DDECLTYPE_FLOAT4;
};

/// Connects an attribute of a part to the shader's input with this usage. An absent attribute reads zeros.
Feed feed_of(const DevicePack& loaded, const pack::AttributeReader& input, D3DDECLUSAGE usage, BYTE usage_index = 0);

/// The scale and the offset that decode an attribute, as two registers. Components that it lacks decode to `fallback`.
std::array<pack::Float4, 2> restoring(const pack::AttributeReader& input, const pack::Float4& fallback = {});

/// Sets a register to each of the matrix's first columns: 3 for an affine transform, and at most 4.
void set_matrix(IDirect3DDevice9& device, UINT first_register, const D3DMATRIX& matrix, UINT column_count);

/// Sets the constants for a material and a layout, and returns the feeds that every built-in shader has.
std::vector<Feed> bind_shader_material(DeviceStates& states, const Scene& scene, const DevicePack& loaded,
                                       const Shading& shading, const pack::AttributeReader& next_position,
                                       const pack::AttributeReader& next_normal);

/// The shaders and declarations made so far. They survive `Reset`.
class ShaderCache {
public:
    /// Binds the shader, a declaration for the feeds, and their streams. Streams are numbered in the order of the feeds
    /// that first use them, and `stream_count` receives how many there are.
    Status bind(DeviceStates& states, const D3DCAPS9& caps, const DWORD* shader, std::vector<Feed> feeds,
                UINT& stream_count);

private:
    std::map<const DWORD*, ComPtr<IDirect3DVertexShader9>> shaders_;
    std::map<std::string, ComPtr<IDirect3DVertexDeclaration9>> declarations_; ///< Keyed by their elements' bytes.
    VertexBuffer zeros_;                                                      ///< For feeds without a buffer.
};

namespace detail {

/// Fails if the device cannot run a vertex shader that reads this many streams.
Status check_shader_caps(const D3DCAPS9& caps, UINT stream_count);

/// Creates the vertex that absent inputs read, with a stride of 0, unless the buffer has it already.
Status create_zero_vertex(IDirect3DDevice9& device, VertexBuffer& buffer);

} // namespace detail

} // namespace meshc::runtime
