// The arithmetic and the rules of Direct3D 9 that the compiler, the reader and the runtime all obey.
#pragma once

#include "formats/pack/records.h"

namespace meshc::pack {

/// Bytes that an element of this type takes.
std::uint32_t element_size(ElementType type);

/// Components that an element of this type stores; a shader sees 0, 0, 0, 1 for the rest.
std::uint32_t component_count(ElementType type);

/// The flexible vertex format that is equivalent to `count` elements in a vertex of `stride` bytes, or 0.
std::uint32_t fvf_code(const Element* elements, std::uint32_t count, std::uint32_t stride);

/// The rule that element `index` breaks, given the ones before it, or null. Windows enforces these; Wine does not.
const char* broken_element_rule(const Element* elements, std::uint32_t index);

/// Indices, or vertices when there are no indices, that a draw of `primitive_count` primitives reads.
std::uint64_t corners_read(Primitive primitive, std::uint32_t primitive_count);

/// Primitives that `corner_count` indices or vertices make.
std::uint32_t primitives_made(Primitive primitive, std::uint32_t corner_count);

inline bool is_triangles(Primitive primitive) {
    return primitive >= Primitive::triangle_list;
}

/// The memory layout of one mip. A row of a DXT image is a row of 4 by 4 blocks.
struct MipLayout {
    std::uint32_t width;
    std::uint32_t height;
    std::uint32_t row_size; ///< In bytes.
    std::uint32_t row_count;
};

/// `width` and `height` are those of mip 0.
MipLayout mip_layout(TextureFormat format, std::uint32_t width, std::uint32_t height, std::uint32_t mip);

/// Read from DDS files, but never written to a pack.
inline constexpr auto dxt3_format = static_cast<TextureFormat>(0x33545844);

/// Bytes of the first `mip_count` mips.
std::size_t chain_size(TextureFormat format, std::uint32_t width, std::uint32_t height, std::uint32_t mip_count);

} // namespace meshc::pack
