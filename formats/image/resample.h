#pragma once

#include "formats/image/image.h"

namespace meshc {

/// What an image's red, green and blue hold.
enum class TexelKind {
    color,  ///< sRGB. It is filtered in linear colour space, weighted by alpha so that clear texels add no colour.
    data,   ///< Each of the four channels is filtered by itself.
    normal, ///< As data, and then each vector is made unit length again.
};

/// Shrinks with a box filter, and enlarges bilinearly.
Image resample(const Image& image, Index width, Index height, TexelKind kind);

/// Each texel of the result is the source texel under its centre, so pixel art stays sharp.
Image resample_nearest(const Image& image, Index width, Index height);

} // namespace meshc
