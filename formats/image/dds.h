#pragma once

#include "formats/image/image.h"

namespace meshc {

/// DXT1, DXT3, DXT5, or 8 to 32 bits a texel in any masks. Of a cube or a volume, the first face or slice.
DecodedImage decode_dds(std::string_view file);

/// A header of 128 bytes, then the chain's own.
std::string encode_dds(const MipChain& chain);

} // namespace meshc
