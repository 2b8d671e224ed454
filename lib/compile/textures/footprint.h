// Which texels a triangle uses.
#pragma once

#include "formats/image/alpha_map.h"
#include "formats/scene/geometry.h"

namespace meshc {

/// A triangle in an image, in texels from its top left. It may reach outside the image, and may have no area.
using TexelTriangle = std::array<glm::dvec2, 3>;

TexelTriangle to_texels(const std::array<Vec2, 3>& uvs, Index width, Index height);

/// The triangle with each edge moved in by a texel, or as it is if that would leave little of it.
TexelTriangle without_border(const TexelTriangle& triangle);

/// Counts the texels whose centres the triangle covers, or for a thin one those that it crosses; at least one. Of a
/// triangle that repeats the image many times, it counts a fair part. The time goes with the number of rows.
AlphaCounts count_texels(const AlphaMap& map, const TexelTriangle& triangle, pack::Wrap wrap_u, pack::Wrap wrap_v);

} // namespace meshc
