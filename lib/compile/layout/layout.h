#pragma once

#include "formats/pack/device_limits.h"
#include "formats/scene/channel.h"

#include <string>

namespace meshc {

/// How one model's vertices are stored.
struct Layout {
    std::vector<pack::Element> elements; ///< Without the terminator.
    std::vector<std::uint16_t> strides;
    std::vector<pack::Attribute> attributes;
    std::uint32_t conventions = 0; ///< The flags of a `pack::Model`.

    const pack::Element& element_of(const pack::Attribute& attribute) const;
    const pack::Attribute* find(pack::Semantic semantic, Index set = 0) const;
};

/// Reads a spec such as `position:float3 texcoord=uv0+uv1:float4 | color:d3dcolor`, or `fvf:0x112`; docs/layouts.md
/// has the syntax. Throws std::invalid_argument with the word at fault and the rule that it breaks.
Layout parse_layout(std::string_view spec, const pack::DeviceLimits& limits);

/// Moves the element that holds colour set 0 into a last stream of its own, unless it is alone in one already.
/// The layout must have the attribute.
void isolate_colors(Layout& layout);

/// Adds the streams of `more` after those of `layout`.
void append_streams(Layout& layout, const Layout& more);

} // namespace meshc
