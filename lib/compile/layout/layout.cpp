#include "lib/compile/layout/layout.h"

#include "formats/pack/d3d9_rules.h"

#include <algorithm>

namespace meshc {
namespace {

using pack::Semantic;
using pack::Usage;

/// None for the usages that are not mesh data, such as the point size.
std::vector<AttributeSource> usual_sources(Usage usage, Index index) {
    switch (usage) {
    case Usage::position: return {{index == 1 ? Semantic::next_position : Semantic::position}};
    case Usage::normal: return {{index == 1 ? Semantic::next_normal : Semantic::normal}};
    case Usage::tangent: return {{Semantic::tangent}};
    case Usage::binormal: return {{Semantic::binormal}};
    case Usage::texcoord: return {{Semantic::uv, index}};
    case Usage::color: return {{Semantic::color, index}};
    case Usage::blendweight: return {{Semantic::weights}};
    case Usage::blendindices: return {{Semantic::joints}};
    default: return {};
    }
}

} // namespace

const pack::Element& Layout::element_of(const pack::Attribute& attribute) const {
    const auto found = std::find_if(elements.begin(), elements.end(), [&](const pack::Element& element) {
        return element.usage == attribute.usage && element.usage_index == attribute.usage_index;
    });
    MESHC_ASSERT(found != elements.end());
    return *found;
}

const pack::Attribute* Layout::find(Semantic semantic, Index set) const {
    for (const pack::Attribute& attribute : attributes)
        if (attribute.semantic == semantic && attribute.set == set)
            return &attribute;
    return nullptr;
}

Index component_count(Semantic semantic) {
    switch (semantic) {
    case Semantic::uv: return 2;
    case Semantic::tangent:
    case Semantic::color:
    case Semantic::weights:
    case Semantic::joints: return 4;
    default: return 3;
    }
}

void add_element(Layout& layout, Usage usage, Index usage_index, pack::ElementType type,
                 std::vector<AttributeSource> sources) {
    MESHC_ASSERT(!layout.strides.empty());
    const pack::Element element{.stream = static_cast<std::uint16_t>(layout.strides.size() - 1),
                                .offset = layout.strides.back(),
                                .type = type,
                                .method = 0,
                                .usage = usage,
                                .usage_index = static_cast<std::uint8_t>(usage_index)};
    layout.elements.push_back(element);
    layout.strides.back() += static_cast<std::uint16_t>(pack::element_size(type));

    if (sources.empty())
        sources = usual_sources(usage, usage_index);
    const Index capacity = pack::component_count(type);
    Index first_component = 0;
    for (const AttributeSource& source : sources) {
        const Index count = std::min(component_count(source.semantic), capacity);
        MESHC_ASSERT(first_component + count <= capacity);
        layout.attributes.push_back({.semantic = source.semantic,
                                     .set = static_cast<std::uint8_t>(source.set),
                                     .usage = element.usage,
                                     .usage_index = element.usage_index,
                                     .first_component = static_cast<std::uint16_t>(first_component),
                                     .component_count = static_cast<std::uint16_t>(count),
                                     .scale = {1, 1, 1, 1},
                                     .offset = {},
                                     .error = 0});
        first_component += count;
    }
}

void isolate_colors(Layout& layout) {
    const pack::Attribute* attribute = layout.find(Semantic::color);
    MESHC_ASSERT(attribute != nullptr);
    pack::Element colors = layout.element_of(*attribute);
    const auto in_stream = [&](const pack::Element& element) { return element.stream == colors.stream; };
    if (std::count_if(layout.elements.begin(), layout.elements.end(), in_stream) == 1)
        return;

    const auto size = static_cast<std::uint16_t>(pack::element_size(colors.type));
    std::erase_if(layout.elements,
                  [&](const pack::Element& element) { return in_stream(element) && element.offset == colors.offset; });
    for (pack::Element& element : layout.elements)
        if (in_stream(element) && element.offset > colors.offset)
            element.offset -= size;
    layout.strides[colors.stream] -= size;

    colors.stream = static_cast<std::uint16_t>(layout.strides.size());
    colors.offset = 0;
    layout.elements.push_back(colors);
    layout.strides.push_back(size);
}

} // namespace meshc
