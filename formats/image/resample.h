#pragma once

#include "formats/image/image.h"

namespace meshc {

/// Averages to shrink, and interpolates to grow. Colours are weighted by their alpha, so that those of clear texels
/// do not bleed, and with `srgb` they are mixed as light.
Image resample(const Image& image, Index width, Index height, bool srgb);

} // namespace meshc
