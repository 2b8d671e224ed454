// The blend class that a triangle's texels need.
#pragma once

#include "lib/compile/textures/footprint.h"

namespace meshc {

pack::Blend class_of_whole_image(const AlphaMap& alpha);

/// With `prefers_solid`, the triangle is blended only if much of it is translucent. That is for one that was simplified
/// from solid ones: a corner of glass that is drawn solid in the distance shows less than a hull that is seen through.
pack::Blend class_of_texels(const WrappedAlpha& alpha, const TexelTriangle& triangle, bool prefers_solid);

} // namespace meshc
