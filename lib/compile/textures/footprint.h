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

/// An image's alpha as a sampler sees it, going on for ever in each direction.
struct WrappedAlpha {
    const AlphaMap* map;
    pack::Wrap wrap_u;
    pack::Wrap wrap_v;
};

/// Counts the texels whose centres the triangle covers, or for a thin one those that it crosses; at least one. It
/// looks at no more than about `max_rows` rows, evenly spread, and nor at many more than it takes to meet each row of
/// the image.
AlphaCounts count_texels(const WrappedAlpha& alpha, const TexelTriangle& triangle, Index max_rows = no_index);

/// In constant time, of an area that holds all those texels.
AlphaCounts count_texels_around(const WrappedAlpha& alpha, const TexelTriangle& triangle);

/// Whether the triangle is so large that it must cover every texel of the image.
bool covers_whole_image(const WrappedAlpha& alpha, const TexelTriangle& triangle);

} // namespace meshc
