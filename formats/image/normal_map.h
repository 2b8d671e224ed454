// Tangent-space normal maps: red, green and blue hold X, Y and Z, with 0 for -1 and 255 for 1.
#pragma once

#include "formats/image/image.h"

namespace meshc {

/// Reverses Y if `flips_green`. Then, unless `scale` is 1, multiplies X and Y by it and renormalises. Keeps alpha.
void adjust_normals(bool flips_green, float scale, Image& image);

/// Makes each vector unit length. One too short to have a direction becomes +Z. Keeps alpha.
void renormalize(Image& image);

/// The opaque texel of the unit vector with this X and Y whose Z is not negative.
Texel complete_normal(std::uint8_t x_level, std::uint8_t y_level);

/// Whether a normal map is in the form called DXT5nm, which has X in alpha, and in red a constant that no normal has.
bool has_x_in_alpha(const Image& image);

/// Makes a plain normal map of such a one.
void take_x_from_alpha(Image& image);

/// Tells a tangent-space normal map from a height map or a picture, by a few thousand of its texels.
bool looks_like_normal_map(const Image& image);

} // namespace meshc
