#pragma once

#include "formats/image/image.h"

namespace meshc::dxt {

/// Fills `image` from the DXT1, DXT3 or DXT5 blocks of a mip of its size.
void decode_blocks(pack::TextureFormat format, const unsigned char* bytes, Image& image);

} // namespace meshc::dxt
