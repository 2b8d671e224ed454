#pragma once

#include "formats/image/image.h"

namespace meshc {

/// Shrinks with a box filter, and enlarges bilinearly. Colours are weighted by their alpha, so that those of
/// transparent texels do not bleed. With `srgb`, they are filtered in linear colour space.
Image resample(const Image& image, Index width, Index height, bool srgb);

} // namespace meshc
