// Images to and from the texture formats of Direct3D.
#pragma once

#include "formats/image/image.h"

namespace meshc {

/// Appends one mip to `out`, in a format that a pack can hold. DXT1 keeps one bit of alpha: the texels below
/// `alpha_reference` become transparent.
void encode_mip(const Image& image, pack::TextureFormat format, Index alpha_reference, Bytes& out);

/// `bytes` must hold the whole mip.
Image decode_mip(pack::TextureFormat format, Index width, Index height, const unsigned char* bytes);

} // namespace meshc
