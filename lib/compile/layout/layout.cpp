#include "lib/compile/layout/layout.h"

#include "formats/pack/d3d9_rules.h"

#include <algorithm>

namespace meshc {

const pack::Element& Layout::element_of(const pack::Attribute& attribute) const {
    return *std::find_if(elements.begin(), elements.end(), [&](const pack::Element& element) {
        return element.usage == attribute.usage && element.usage_index == attribute.usage_index;
    });
}

const pack::Attribute* Layout::find(pack::Semantic semantic, Index set) const {
    for (const pack::Attribute& attribute : attributes)
        if (attribute.semantic == semantic && attribute.set == set)
            return &attribute;
    return nullptr;
}

void isolate_colors(Layout& layout) {
    const pack::Element colors = layout.element_of(*layout.find(pack::Semantic::color));
    const auto size = static_cast<std::uint16_t>(pack::element_size(colors.type));
    const auto in_stream = [&](const pack::Element& element) { return element.stream == colors.stream; };
    if (std::count_if(layout.elements.begin(), layout.elements.end(), in_stream) == 1)
        return;

    std::erase_if(layout.elements,
                  [&](const pack::Element& element) { return in_stream(element) && element.offset == colors.offset; });
    for (pack::Element& element : layout.elements)
        if (in_stream(element) && element.offset > colors.offset)
            element.offset -= size;
    layout.strides[colors.stream] -= size;
    append_streams(layout, {{{0, 0, colors.type, 0, colors.usage, colors.usage_index}}, {size}, {}});
}

void append_streams(Layout& layout, const Layout& more) {
    for (pack::Element element : more.elements) {
        element.stream += static_cast<std::uint16_t>(layout.strides.size());
        layout.elements.push_back(element);
    }
    append(layout.strides, more.strides);
    append(layout.attributes, more.attributes);
}

} // namespace meshc
