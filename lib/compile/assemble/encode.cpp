#include "lib/compile/assemble/encode.h"

#include "formats/pack/element_codec.h"
#include "formats/packing/semantics.h"
#include "formats/support/system/parallel.h"
#include "lib/compile/layout/attribute_codec.h"

#include <cstring>

namespace meshc {
namespace {

using pack::Semantic;

/// Where an attribute's values come from.
struct Rows {
    const float* values = nullptr; ///< Null if every vertex has the `fallback`.
    Index width = 0;
    Vec4 fallback{0};
    bool are_joints = false;

    Vec4 operator[](std::size_t vertex) const {
        Vec4 value = fallback;
        std::copy_n(values + vertex * width, width, &value.x);
        return value;
    }
};

Rows rows_of(const Vertices& vertices, Semantic semantic, Index set, Index layer) {
    const std::optional<ChannelKind> kind = pack::channel_kind(semantic);
    if (semantic == Semantic::position)
        return {&vertices.positions[0].x, 3};
    const bool is_next = semantic == Semantic::next_position || semantic == Semantic::next_normal;
    const Channel* channel = kind ? find_channel(vertices.channels, *kind, is_next ? layer : set) : nullptr;
    if (const Channel* variant = find_channel(vertices.channels, ChannelKind::variant_color, layer - 1);
        variant != nullptr && semantic == Semantic::color && set == 0)
        channel = variant;
    if (channel != nullptr)
        return {channel->values.data(), channel->width, Vec4(0), semantic == Semantic::joints};
    if (is_next)
        return rows_of(vertices, semantic == Semantic::next_position ? Semantic::position : Semantic::normal, 0, 0);
    switch (semantic) {
    case Semantic::color: return {nullptr, 0, Vec4(1)};
    case Semantic::normal: return {nullptr, 0, {0, 1, 0, 0}};
    case Semantic::tangent: return {nullptr, 0, {1, 0, 0, 1}};
    case Semantic::binormal: return {nullptr, 0, {0, 0, -1, 0}};
    case Semantic::weights: return {nullptr, 0, {1, 0, 0, 0}};
    default: return {};
    }
}

Vec4 in_palette(Vec4 joints, std::span<const Index> palette) {
    for (int slot = 0; slot < 4; ++slot)
        joints[slot] = static_cast<float>(
            std::lower_bound(palette.begin(), palette.end(), static_cast<Index>(joints[slot])) - palette.begin());
    return joints;
}

template <Index width>
void copy_floats(const float* values, std::span<const Index> order, std::size_t stride, unsigned char* out) {
    for (const std::size_t vertex : order) {
        std::array<float, width> row;
        for (Index component = 0; component < width; ++component)
            row[component] = values[vertex * width + component] + 0.0F; // No negative zeros.
        std::memcpy(std::exchange(out, out + stride), &row, sizeof row);
    }
}

void encode_elements(const Layout& layout, const pack::Element& element, Index layer, const Vertices& vertices,
                     std::span<const Index> palette, std::span<const Index> order, unsigned char* out) {
    std::vector<std::pair<AttributeCodec, Rows>> sources;
    for (const pack::Attribute& attribute : layout.attributes)
        if (&layout.element_of(attribute) == &element)
            sources.emplace_back(AttributeCodec(layout, attribute),
                                 rows_of(vertices, attribute.semantic, attribute.set, layer));

    const std::size_t stride = layout.strides[element.stream];
    const Index width =
        sources.size() == 1 && layout.conventions == 0 && !sources[0].second.are_joints ? sources[0].second.width : 0;
    if (width == 2 && element.type == pack::ElementType::float2)
        return copy_floats<2>(sources[0].second.values, order, stride, out);
    if (width == 3 && element.type == pack::ElementType::float3)
        return copy_floats<3>(sources[0].second.values, order, stride, out);
    for (const Index vertex : order) {
        pack::Float4 components = {element.usage == pack::Usage::psize ? 1.0F : 0, 0, 0, 1};
        for (const auto& [codec, rows] : sources)
            codec.put(rows.are_joints ? in_palette(rows[vertex], palette) : rows[vertex], components);
        pack::encode_element(element.type, components, std::exchange(out, out + stride));
    }
}

} // namespace

void encode_stream(const Layout& layout, Index stream, Index layer, const Vertices& vertices, const Batch& batch,
                   unsigned char* out) {
    const std::span<const Index> order = batch.vertices;
    const std::size_t stride = layout.strides[stream];
    parallel_runs(order.size(), [&](Index begin, Index end) {
        std::memset(out + begin * stride, 0, (end - begin) * stride); // For the gaps.
        for (const pack::Element& element : layout.elements)
            if (element.stream == stream)
                encode_elements(layout, element, layer, vertices, batch.palette, order.subspan(begin, end - begin),
                                out + begin * stride + element.offset);
    });
}

} // namespace meshc
