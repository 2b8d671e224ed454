// Classifies an image's alpha channel, and preserves alpha-test coverage in mipmaps.
#pragma once

#include "formats/image/image.h"

namespace meshc {

/// Masked for a cut-out, even one with soft edges; blended where an area is translucent.
pack::Blend classify_alpha(const Image& image);

/// Gives `image` the alpha of `opacity` or, if that has none, its brightness. They must be the same size.
void merge_opacity(const Image& opacity, Image& image);

/// The fraction of the texels that pass an alpha test.
double coverage_of(const Image& image, Index alpha_reference);

/// Scales alpha so that about the fraction `coverage` of the texels pass the alpha test. Without this, filtering would
/// thin a cut-out in each smaller mip until it vanished.
void restore_coverage(double coverage, Index alpha_reference, Image& image);

} // namespace meshc
