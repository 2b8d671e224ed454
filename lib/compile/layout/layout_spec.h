// Layouts as users write them. docs/layouts.md has the syntax.
#pragma once

#include "lib/compile/layout/layout.h"
#include "lib/compile/settings.h"

#include <string_view>

namespace meshc {

/// What a `CustomLayout` points to.
struct detail::LayoutSpec {
    Layout layout;
};

/// Reads a spec such as `position:float3 texcoord=uv0+uv1:float4 | color:d3dcolor`, or `fvf:0x112`. Throws
/// std::invalid_argument with the word at fault and the rule of Direct3D that it breaks.
CustomLayout parse_layout(std::string_view spec);

/// Null if the settings name a preset.
const Layout* custom_layout_of(const Settings& settings);

/// Throws std::invalid_argument if the settings have a custom layout that their other options rule out.
void check_layout(const Settings& settings);

} // namespace meshc
