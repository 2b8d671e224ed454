// Tangent-space normal maps: red, green and blue hold X, Y and Z, with 0 for -1 and 255 for 1.
#pragma once

#include "formats/image/image.h"

namespace meshc {

/// Reverses Y if `flips_green`. Then, unless `scale` is 1, multiplies X and Y by it and renormalises. Keeps alpha.
void adjust_normals(bool flips_green, float scale, Image& image);

/// Makes each vector unit length. One too short to have a direction becomes +Z. Keeps alpha.
void renormalize(Image& image);

/// Tells a tangent-space normal map from a height map or a picture, by a few thousand of its texels.
bool looks_like_normal_map(const Image& image);

} // namespace meshc
