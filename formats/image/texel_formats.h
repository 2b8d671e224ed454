// Images to and from the texture formats of Direct3D.
#pragma once

#include "formats/image/image.h"

namespace meshc {

/// Adds one mip to `out`. DXT1 keeps one bit of alpha: the texels below `alpha_reference` become clear.
void encode_mip(const Image& image, pack::TextureFormat format, Index alpha_reference, Bytes& out);

/// `bytes` must hold the whole mip.
Image decode_mip(pack::TextureFormat format, Index width, Index height, const unsigned char* bytes);

} // namespace meshc
