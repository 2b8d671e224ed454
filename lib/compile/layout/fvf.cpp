#include "lib/compile/layout/fvf.h"

#include "formats/pack/d3d9_rules.h"

#include <algorithm>
#include <array>
#include <stdexcept>

namespace meshc {
namespace {

using pack::ElementType;
using pack::Usage;

/// The D3DFVF_ constants of d3d9types.h.
namespace fvf {
constexpr std::uint32_t position_mask = 0x400E;
constexpr std::uint32_t xyz = 0x002;
constexpr std::uint32_t xyzb1 = 0x006;
constexpr std::uint32_t xyzb2 = 0x008;
constexpr std::uint32_t xyzb5 = 0x00E;
constexpr std::uint32_t xyzw = 0x4002;
constexpr std::uint32_t normal = 0x010;
constexpr std::uint32_t psize = 0x020;
constexpr std::uint32_t diffuse = 0x040;
constexpr std::uint32_t specular = 0x080;
constexpr std::uint32_t texcount_mask = 0xF00;
constexpr std::uint32_t texcount_shift = 8;
constexpr std::uint32_t lastbeta_ubyte4 = 0x1000;
constexpr std::uint32_t lastbeta_d3dcolor = 0x8000;
constexpr std::uint32_t texcoordsize_shift = 16;
constexpr Index max_texcoords = 8;
} // namespace fvf

struct FlaggedElement {
    std::uint32_t flag;
    Usage usage;
    Index usage_index;
    ElementType type;
};

/// In the order that they have in a vertex, between the weights and the texture coordinates.
constexpr std::array<FlaggedElement, 6> flagged_elements = {{
    {fvf::lastbeta_ubyte4, Usage::blendindices, 0, ElementType::ubyte4},
    {fvf::lastbeta_d3dcolor, Usage::blendindices, 0, ElementType::d3dcolor},
    {fvf::normal, Usage::normal, 0, ElementType::float3},
    {fvf::psize, Usage::psize, 0, ElementType::float1},
    {fvf::diffuse, Usage::color, 0, ElementType::d3dcolor},
    {fvf::specular, Usage::color, 1, ElementType::d3dcolor},
}};

/// Each set has two bits, which hold one of the D3DFVF_TEXTUREFORMAT values.
ElementType texcoord_type(std::uint32_t code, Index set) {
    constexpr std::array types = {ElementType::float2, ElementType::float3, ElementType::float4, ElementType::float1};
    return types[(code >> (fvf::texcoordsize_shift + 2 * set)) & 0b11];
}

/// D3DFVF_XYZBn has n "betas" after the position. They are weights, but the last may hold the bones' indices.
void add_weights(std::uint32_t code, Layout& layout) {
    constexpr std::array types = {ElementType::float1, ElementType::float2, ElementType::float3, ElementType::float4};
    const Index betas = 1 + ((code & fvf::position_mask) - fvf::xyzb1) / (fvf::xyzb2 - fvf::xyzb1);
    const bool has_indices = (code & (fvf::lastbeta_ubyte4 | fvf::lastbeta_d3dcolor)) != 0;
    const Index weights = has_indices ? betas - 1 : betas;
    if (weights > types.size())
        throw std::invalid_argument("a vertex has at most four weights, so D3DFVF_XYZB5 needs a D3DFVF_LASTBETA flag");
    if (weights > 0)
        add_element(layout, Usage::blendweight, 0, types[weights - 1]);
}

} // namespace

Layout layout_of_fvf(std::uint32_t code) {
    const std::uint32_t position = code & fvf::position_mask;
    const bool has_betas = position >= fvf::xyzb1 && position <= fvf::xyzb5;
    if (position != fvf::xyz && position != fvf::xyzw && !has_betas)
        throw std::invalid_argument("a mesh's FVF has D3DFVF_XYZ, XYZW or XYZBn; XYZRHW is for screen space");

    Layout layout;
    layout.strides = {0};
    add_element(layout, Usage::position, 0, position == fvf::xyzw ? ElementType::float4 : ElementType::float3);
    if (has_betas)
        add_weights(code, layout);
    for (const FlaggedElement& element : flagged_elements)
        if ((code & element.flag) != 0)
            add_element(layout, element.usage, element.usage_index, element.type);
    const Index texcoord_count = (code & fvf::texcount_mask) >> fvf::texcount_shift;
    for (Index set = 0; set < std::min(texcoord_count, fvf::max_texcoords); ++set)
        add_element(layout, Usage::texcoord, set, texcoord_type(code, set));

    if (pack::fvf_code(layout.elements.data(), count_of(layout.elements), layout.strides[0]) != code)
        throw std::invalid_argument("this FVF code has reserved bits, or flags that contradict one another");
    return layout;
}

} // namespace meshc
