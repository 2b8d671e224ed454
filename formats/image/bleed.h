#pragma once

#include "formats/image/image.h"

namespace meshc {

/// Gives clear texels the colour of the nearest visible one, so that filtering and DXT leave no rim around a cut-out.
/// That reaches 3 texels along each axis. A texel with no visible one so near looks across the image's edges as well,
/// since textures repeat. Those further away get flat colours. Alpha is kept, and so is an image that is wholly clear.
void bleed_colors(Image& image);

} // namespace meshc
