// Reading and replacing a whole image's alpha channel.
#pragma once

#include "formats/image/image.h"

namespace meshc {

// Compression and brushes leave alpha a little off 0 and 255. The colour of a clear texel is often junk.
inline constexpr unsigned max_clear_alpha = 8;
inline constexpr unsigned min_opaque_alpha = 247;

std::uint8_t min_alpha_of(const Image& image);

void make_opaque(Image& image);

/// Gives `image` the alpha of `opacity` or, if that has none, its brightness. They must be the same size.
void merge_opacity(const Image& opacity, Image& image);

} // namespace meshc
