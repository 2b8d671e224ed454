#pragma once

#include "formats/image/image.h"

namespace meshc::dxt {

/// Writes the DXT1 or DXT5 blocks of `image`. In DXT1, the texels below `alpha_reference` become transparent.
void encode_blocks(const Image& image, pack::TextureFormat format, Index alpha_reference, unsigned char* bytes);

} // namespace meshc::dxt
