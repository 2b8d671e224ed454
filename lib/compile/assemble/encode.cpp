#include "lib/compile/assemble/encode.h"

#include "formats/pack/element_codec.h"
#include "formats/packing/semantics.h"
#include "formats/support/system/parallel.h"
#include "lib/compile/layout/attribute_codec.h"

#include <cstring>

namespace meshc {
namespace {

using pack::Semantic;

/// An attribute's value at each vertex.
struct AttributeRows {
    const float* values = nullptr; ///< Null if every vertex has the `fallback`.
    Index width = 0;
    Vec4 fallback{0}; ///< Gives the components past `width`.
    bool are_joints = false;

    Vec4 operator[](std::size_t vertex) const {
        Vec4 value = fallback;
        std::copy_n(values + vertex * width, width, &value.x);
        return value;
    }
};

/// One of the attributes that fill an element.
struct ElementSource {
    AttributeCodec codec;
    AttributeRows rows;
};

/// For vertices that lack the attribute.
Vec4 default_attribute_value(Semantic semantic) {
    switch (semantic) {
    case Semantic::color: return {1, 1, 1, 1};
    case Semantic::normal: return {0, 1, 0, 0};
    case Semantic::tangent: return {1, 0, 0, 1};
    case Semantic::binormal: return {0, 0, -1, 0};
    case Semantic::weights: return {1, 0, 0, 0};
    default: return {0, 0, 0, 0};
    }
}

/// The channel that holds an attribute in this layer of its stream, or null.
const Channel* find_source_channel(const Channels& channels, Semantic semantic, Index set, Index layer) {
    if (semantic == Semantic::color && set == 0 && layer > 0) {
        const Channel* variant = find_channel(channels, ChannelKind::variant_color, layer - 1);
        if (variant != nullptr)
            return variant;
    }
    const std::optional<ChannelKind> kind = pack::channel_kind(semantic);
    if (!kind)
        return nullptr;
    const bool is_geomorph_target = semantic == Semantic::next_position || semantic == Semantic::next_normal;
    return find_channel(channels, *kind, is_geomorph_target ? layer : set);
}

AttributeRows attribute_rows(const Vertices& vertices, Semantic semantic, Index set, Index layer) {
    if (semantic == Semantic::position)
        return {.values = &vertices.positions[0].x, .width = 3};
    const Channel* channel = find_source_channel(vertices.channels, semantic, set, layer);
    if (channel != nullptr)
        return {.values = channel->values.data(), .width = channel->width, .are_joints = semantic == Semantic::joints};
    // A vertex with no geomorph target stays as it is.
    if (semantic == Semantic::next_position)
        return attribute_rows(vertices, Semantic::position, 0, 0);
    if (semantic == Semantic::next_normal)
        return attribute_rows(vertices, Semantic::normal, 0, 0);
    return {.fallback = default_attribute_value(semantic)};
}

/// `element` must be one of the layout's own.
std::vector<ElementSource> element_sources(const Layout& layout, const pack::Element& element, Index layer,
                                           const Vertices& vertices) {
    std::vector<ElementSource> sources;
    for (const pack::Attribute& attribute : layout.attributes)
        if (&layout.element_of(attribute) == &element)
            sources.push_back({.codec = AttributeCodec(layout, attribute),
                               .rows = attribute_rows(vertices, attribute.semantic, attribute.set, layer)});
    return sources;
}

/// Replaces each of the model's joint indices by its position in the sorted palette.
Vec4 to_palette_indices(Vec4 joints, std::span<const Index> palette) {
    for (int slot = 0; slot < Vec4::length(); ++slot) {
        const auto joint = static_cast<Index>(joints[slot]);
        const auto entry = std::lower_bound(palette.begin(), palette.end(), joint);
        joints[slot] = static_cast<float>(entry - palette.begin());
    }
    return joints;
}

template <Index width>
void copy_floats(const float* values, std::span<const Index> order, std::size_t stride, unsigned char* out) {
    for (const std::size_t vertex : order) {
        std::array<float, width> row;
        for (Index component = 0; component < width; ++component)
            row[component] = values[vertex * width + component] + 0.0F; // Adding 0 turns -0 into 0.
        std::memcpy(out, &row, sizeof row);
        out += stride;
    }
}

/// Writes one element of each vertex in `order`. `out` points at that element of the first.
void encode_elements(const Layout& layout, const pack::Element& element, std::span<const ElementSource> sources,
                     std::span<const Index> palette, std::span<const Index> order, unsigned char* out) {
    const std::size_t stride = layout.strides[element.stream];

    // The default layout is all floats that need no conversion, and copying them is much faster.
    const bool needs_no_conversion = sources.size() == 1 && layout.conventions == 0 && !sources[0].rows.are_joints;
    if (needs_no_conversion) {
        const AttributeRows& rows = sources[0].rows;
        if (rows.width == 2 && element.type == pack::ElementType::float2) {
            copy_floats<2>(rows.values, order, stride, out);
            return;
        }
        if (rows.width == 3 && element.type == pack::ElementType::float3) {
            copy_floats<3>(rows.values, order, stride, out);
            return;
        }
    }

    pack::Float4 defaults = {0, 0, 0, 1};
    if (element.usage == pack::Usage::psize)
        defaults[0] = 1; // A point of size 0 would not be drawn.
    for (const Index vertex : order) {
        pack::Float4 components = defaults;
        for (const ElementSource& source : sources) {
            Vec4 value = source.rows[vertex];
            if (source.rows.are_joints)
                value = to_palette_indices(value, palette);
            source.codec.put(value, components);
        }
        pack::encode_element(element.type, components, out);
        out += stride;
    }
}

} // namespace

void encode_stream(const Layout& layout, Index stream, Index layer, const Vertices& vertices, const Batch& batch,
                   unsigned char* out) {
    MESHC_ASSERT(stream < layout.strides.size());
    MESHC_ASSERT(std::is_sorted(batch.palette.begin(), batch.palette.end()));
    const std::size_t stride = layout.strides[stream];
    parallel_ranges(batch.vertices.size(), [&](Index begin, Index end) {
        const std::span<const Index> order = std::span(batch.vertices).subspan(begin, end - begin);
        unsigned char* const first_vertex = out + begin * stride;
        std::memset(first_vertex, 0, order.size() * stride); // For the padding between elements.
        for (const pack::Element& element : layout.elements) {
            if (element.stream != stream)
                continue;
            const std::vector<ElementSource> sources = element_sources(layout, element, layer, vertices);
            encode_elements(layout, element, sources, batch.palette, order, first_vertex + element.offset);
        }
    });
}

} // namespace meshc
