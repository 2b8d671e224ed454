// What an image's alpha is for, and keeping it so.
#pragma once

#include "formats/image/image.h"

namespace meshc {

/// Masked for a cut-out, even one with soft edges; blended where an area is partly clear.
pack::Blend classify_alpha(const Image& image);

/// Gives `image` the alpha of `opacity` or, if that has none, its brightness. They must be of one size.
void merge_opacity(const Image& opacity, Image& image);

/// The share of the texels that pass an alpha test.
double coverage_of(const Image& image, Index alpha_reference);

/// Scales alpha so that about this share of the texels pass. Averaged mips would thin a cut-out until it vanished.
void restore_coverage(double coverage, Index alpha_reference, Image& image);

} // namespace meshc
