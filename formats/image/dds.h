#pragma once

#include "formats/image/image.h"

namespace meshc {

/// Reads DXT1, DXT3, DXT5, or 8 to 32 bits per texel with any channel masks. Of a cube map or a volume, it reads the
/// first face or slice.
DecodedImage decode_dds(std::string_view file);

/// A DDS file: a header of 128 bytes, then the chain's bytes.
std::string encode_dds(const MipChain& chain);

} // namespace meshc
