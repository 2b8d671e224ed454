#include "formats/pack/d3d9_rules.h"

#include <algorithm>
#include <cassert>

namespace meshc::pack {
namespace {

struct TypeShape {
    std::uint8_t size;
    std::uint8_t components;
};

// Indexed by ElementType.
constexpr std::array<TypeShape, 18> type_shapes = {{
    {4, 1},  // float1
    {8, 2},  // float2
    {12, 3}, // float3
    {16, 4}, // float4
    {4, 4},  // d3dcolor
    {4, 4},  // ubyte4
    {4, 2},  // short2
    {8, 4},  // short4
    {4, 4},  // ubyte4n
    {4, 2},  // short2n
    {8, 4},  // short4n
    {4, 2},  // ushort2n
    {8, 4},  // ushort4n
    {4, 3},  // udec3
    {4, 3},  // dec3n
    {4, 2},  // float16_2
    {8, 4},  // float16_4
    {0, 0},  // unused
}};

// The D3DFVF_ constants of the same names.
constexpr std::uint32_t fvf_xyz = 0x002;
constexpr std::uint32_t fvf_xyzw = 0x4002;
constexpr std::array<std::uint32_t, 5> fvf_xyzb = {0x006, 0x008, 0x00A, 0x00C, 0x00E}; // XYZB1 to XYZB5.
constexpr std::uint32_t fvf_normal = 0x010;
constexpr std::uint32_t fvf_psize = 0x020;
constexpr std::uint32_t fvf_diffuse = 0x040;
constexpr std::uint32_t fvf_specular = 0x080;
constexpr std::uint32_t fvf_texcount_shift = 8;
constexpr std::uint32_t fvf_lastbeta_ubyte4 = 0x1000;
constexpr std::uint32_t fvf_lastbeta_d3dcolor = 0x8000;

constexpr std::uint32_t max_fvf_uv_sets = 8;
constexpr std::uint32_t max_usage_index = 15;

/// D3DFVF_TEXCOORDSIZEn(set): two bits for each set, from bit 16 up.
std::uint32_t fvf_texcoord_size(std::uint32_t float_count, std::uint32_t set) {
    constexpr std::array<std::uint32_t, 4> codes = {3, 0, 1, 2}; // For 1 to 4 floats.
    return codes[float_count - 1] << (16 + 2 * set);
}

/// Walks the elements in the one order that a flexible vertex format allows.
class FvfCursor {
public:
    FvfCursor(const Element* elements, std::uint32_t count) : next_(elements), end_(elements + count) {}

    /// If the next element matches and has no gap before it, consumes it and returns its component count; else 0.
    std::uint32_t take(Usage usage, std::uint32_t usage_index, ElementType min_type, ElementType max_type) {
        if (next_ == end_)
            return 0;
        const Element& element = *next_;
        const bool is_adjacent = element.stream == 0 && element.offset == offset_;
        const bool has_usage = element.usage == usage && element.usage_index == usage_index;
        const bool has_type = element.type >= min_type && element.type <= max_type;
        if (!is_adjacent || !has_usage || !has_type)
            return 0;
        offset_ += element_size(element.type);
        ++next_;
        return component_count(element.type);
    }

    bool take(Usage usage, std::uint32_t usage_index, ElementType type) {
        return take(usage, usage_index, type, type) != 0;
    }

    /// Whether every element was consumed, and they fill the vertex exactly.
    bool fills(std::uint32_t stride) const { return next_ == end_ && offset_ == stride; }

private:
    const Element* next_;
    const Element* end_;
    std::uint32_t offset_ = 0;
};

/// The D3DFVF_XYZ or D3DFVF_XYZBn bits, with the flag for the type of the blend indices.
std::uint32_t take_blend_bits(FvfCursor& cursor) {
    const std::uint32_t weight_count = cursor.take(Usage::blendweight, 0, ElementType::float1, ElementType::float4);
    // The indices count as one more beta.
    if (cursor.take(Usage::blendindices, 0, ElementType::ubyte4))
        return fvf_xyzb[weight_count] | fvf_lastbeta_ubyte4;
    // With one weight, Direct3D reads the code for D3DCOLOR indices as other types.
    if (weight_count != 1 && cursor.take(Usage::blendindices, 0, ElementType::d3dcolor))
        return fvf_xyzb[weight_count] | fvf_lastbeta_d3dcolor;
    return weight_count == 0 ? fvf_xyz : fvf_xyzb[weight_count - 1];
}

/// The D3DFVF_TEXn bits, with the size of each set.
std::uint32_t take_texcoord_bits(FvfCursor& cursor) {
    std::uint32_t sizes = 0;
    std::uint32_t set_count = 0;
    while (set_count < max_fvf_uv_sets) {
        const std::uint32_t floats = cursor.take(Usage::texcoord, set_count, ElementType::float1, ElementType::float4);
        if (floats == 0)
            break;
        sizes |= fvf_texcoord_size(floats, set_count);
        ++set_count;
    }
    return sizes | (set_count << fvf_texcount_shift);
}

/// Whether `element` starts at or after the end of `previous`, in order of stream and offset.
bool follows(const Element& element, const Element& previous) {
    if (element.stream != previous.stream)
        return element.stream > previous.stream;
    return element.offset >= previous.offset + element_size(previous.type);
}

} // namespace

std::uint32_t element_size(ElementType type) {
    return type_shapes[static_cast<std::size_t>(type)].size;
}

std::uint32_t component_count(ElementType type) {
    return type_shapes[static_cast<std::size_t>(type)].components;
}

std::uint32_t fvf_code(const Element* elements, std::uint32_t count, std::uint32_t stride) {
    FvfCursor cursor(elements, count);
    std::uint32_t code = 0;
    if (cursor.take(Usage::position, 0, ElementType::float3))
        code = take_blend_bits(cursor);
    else if (cursor.take(Usage::position, 0, ElementType::float4))
        code = fvf_xyzw;
    else
        return 0;

    if (cursor.take(Usage::normal, 0, ElementType::float3))
        code |= fvf_normal;
    if (cursor.take(Usage::psize, 0, ElementType::float1))
        code |= fvf_psize;
    if (cursor.take(Usage::color, 0, ElementType::d3dcolor))
        code |= fvf_diffuse;
    if (cursor.take(Usage::color, 1, ElementType::d3dcolor))
        code |= fvf_specular;
    code |= take_texcoord_bits(cursor);
    return cursor.fills(stride) ? code : 0;
}

const char* broken_element_rule(const Element* elements, std::uint32_t index) {
    const Element& element = elements[index];
    if (index >= max_elements)
        return "a declaration has at most 64 elements";
    if (element.stream >= max_streams)
        return "a declaration has at most 16 streams";
    if (element.type >= ElementType::unused || element.method != 0 || element.usage > Usage::sample)
        return "an element needs a known type and usage, and the default method";
    if (element.usage == Usage::tessfactor || element.usage == Usage::positiont || element.usage == Usage::sample)
        return "tessfactor, positiont and sample are for the tessellator and screen space, not for mesh data";
    if (element.usage_index > max_usage_index)
        return "a usage index is at most 15";
    if (element.offset % 4 != 0)
        return "an element's offset is a multiple of 4";
    for (std::uint32_t earlier = 0; earlier < index; ++earlier)
        if (elements[earlier].usage == element.usage && elements[earlier].usage_index == element.usage_index)
            return "each usage and usage index occurs once over all streams";
    if (index > 0 && !follows(element, elements[index - 1]))
        return "elements come in order of stream and offset, and do not overlap";
    return nullptr;
}

std::uint64_t corners_read(Primitive primitive, std::uint32_t primitive_count) {
    const std::uint64_t count = primitive_count;
    switch (primitive) {
    case Primitive::point_list: return count;
    case Primitive::line_list: return 2 * count;
    case Primitive::line_strip: return count + 1;
    case Primitive::triangle_list: return 3 * count;
    case Primitive::triangle_strip:
    case Primitive::triangle_fan: return count + 2;
    }
    return 0;
}

std::uint32_t primitives_made(Primitive primitive, std::uint32_t corner_count) {
    // A strip or a fan starts with corners that make no primitive yet.
    const std::uint64_t leading_corners = corners_read(primitive, 0);
    if (corner_count <= leading_corners)
        return 0;
    const std::uint64_t corners_per_primitive = corners_read(primitive, 1) - leading_corners;
    assert(corners_per_primitive > 0 && "unknown primitive type");
    return static_cast<std::uint32_t>((corner_count - leading_corners) / corners_per_primitive);
}

MipLayout mip_layout(TextureFormat format, std::uint32_t width, std::uint32_t height, std::uint32_t mip) {
    const std::uint32_t mip_width = std::max<std::uint32_t>(width >> mip, 1);
    const std::uint32_t mip_height = std::max<std::uint32_t>(height >> mip, 1);
    if (format == TextureFormat::a8r8g8b8 || format == TextureFormat::x8r8g8b8) {
        constexpr std::uint32_t bytes_per_texel = 4;
        return {mip_width, mip_height, mip_width * bytes_per_texel, mip_height};
    }
    const std::uint32_t bytes_per_block = format == TextureFormat::dxt1 ? 8 : 16;
    const std::uint32_t block_columns = (mip_width + 3) / 4;
    const std::uint32_t block_rows = (mip_height + 3) / 4;
    return {mip_width, mip_height, block_columns * bytes_per_block, block_rows};
}

std::size_t chain_size(TextureFormat format, std::uint32_t width, std::uint32_t height, std::uint32_t mip_count) {
    std::size_t size = 0;
    for (std::uint32_t mip = 0; mip < mip_count; ++mip) {
        const MipLayout layout = mip_layout(format, width, height, mip);
        size += std::size_t{layout.row_size} * layout.row_count;
    }
    return size;
}

} // namespace meshc::pack
