#include "formats/pack/d3d9_rules.h"

#include <algorithm>

namespace meshc::pack {
namespace {

struct TypeShape {
    std::uint8_t size;
    std::uint8_t components;
};

// Indexed by ElementType.
constexpr std::array<TypeShape, 18> type_shapes = {{{4, 1},
                                                    {8, 2},
                                                    {12, 3},
                                                    {16, 4},
                                                    {4, 4},
                                                    {4, 4},
                                                    {4, 2},
                                                    {8, 4},
                                                    {4, 4},
                                                    {4, 2},
                                                    {8, 4},
                                                    {4, 2},
                                                    {8, 4},
                                                    {4, 3},
                                                    {4, 3},
                                                    {4, 2},
                                                    {8, 4},
                                                    {0, 0}}};

/// Walks the elements in the one order that a flexible vertex format allows.
class FvfCursor {
public:
    FvfCursor(const Element* elements, std::uint32_t count) : next_(elements), end_(elements + count) {}

    /// Steps over the next element and gives its component count if it is this one, with no gap before it; else 0.
    std::uint32_t take(Usage usage, std::uint32_t usage_index, ElementType least, ElementType most) {
        if (next_ == end_ || next_->stream != 0 || next_->offset != offset_ || next_->usage != usage ||
            next_->usage_index != usage_index || next_->type < least || next_->type > most)
            return 0;
        offset_ += element_size(next_->type);
        return component_count(next_++->type);
    }

    bool take(Usage usage, std::uint32_t usage_index, ElementType type) {
        return take(usage, usage_index, type, type) != 0;
    }

    bool filled(std::uint32_t stride) const { return next_ == end_ && offset_ == stride; }

private:
    const Element* next_;
    const Element* end_;
    std::uint32_t offset_ = 0;
};

/// The D3DFVF_XYZ or D3DFVF_XYZBn bits, with the flag for the type of the blend indices.
std::uint32_t take_blend_bits(FvfCursor& cursor) {
    std::uint32_t betas = cursor.take(Usage::blendweight, 0, ElementType::float1, ElementType::float4);
    std::uint32_t last_beta = 0;
    if (cursor.take(Usage::blendindices, 0, ElementType::ubyte4))
        last_beta = 0x1000;
    else if (betas != 1 && cursor.take(Usage::blendindices, 0, ElementType::d3dcolor))
        last_beta = 0x8000; // With one weight, Direct3D reads this code as other types.
    betas += last_beta != 0 ? 1 : 0;
    return (betas == 0 ? 0x002 : 0x004 + 2 * betas) | last_beta;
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
        code = 0x4002;
    else
        return 0;

    code |= cursor.take(Usage::normal, 0, ElementType::float3) ? 0x010U : 0;
    code |= cursor.take(Usage::psize, 0, ElementType::float1) ? 0x020U : 0;
    code |= cursor.take(Usage::color, 0, ElementType::d3dcolor) ? 0x040U : 0;
    code |= cursor.take(Usage::color, 1, ElementType::d3dcolor) ? 0x080U : 0;
    for (std::uint32_t set = 0; set < 8; ++set) {
        const std::uint32_t floats = cursor.take(Usage::texcoord, set, ElementType::float1, ElementType::float4);
        if (floats == 0)
            break;
        code += 0x100;
        code |= (floats + 2) % 4 << (16 + 2 * set); // Two floats are code 0, and one is code 3.
    }
    return cursor.filled(stride) ? code : 0;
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
    if (element.usage_index > 15)
        return "a usage index is at most 15";
    if (element.offset % 4 != 0)
        return "an element's offset is a multiple of 4";
    for (std::uint32_t earlier = 0; earlier < index; ++earlier)
        if (elements[earlier].usage == element.usage && elements[earlier].usage_index == element.usage_index)
            return "each usage and usage index occurs once over all streams";
    if (index > 0) {
        const Element& before = elements[index - 1];
        if (element.stream < before.stream ||
            (element.stream == before.stream && element.offset < before.offset + element_size(before.type)))
            return "elements come in order of stream and offset, and do not overlap";
    }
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
    const std::uint64_t shared = corners_read(primitive, 0);
    const std::uint64_t each = corners_read(primitive, 1) - shared;
    return corner_count <= shared ? 0 : static_cast<std::uint32_t>((corner_count - shared) / each);
}

MipLayout mip_layout(TextureFormat format, std::uint32_t width, std::uint32_t height, std::uint32_t mip) {
    const std::uint32_t across = std::max<std::uint32_t>(width >> mip, 1);
    const std::uint32_t down = std::max<std::uint32_t>(height >> mip, 1);
    if (format == TextureFormat::a8r8g8b8 || format == TextureFormat::x8r8g8b8)
        return {across, down, across * 4, down};
    return {across, down, (across + 3) / 4 * (format == TextureFormat::dxt1 ? 8 : 16), (down + 3) / 4};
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
