#pragma once

#include "formats/image/image.h"

namespace meshc {

/// Reads the texture formats of Direct3D 9, and their DXGI equivalents. Of a cube map, a volume or an array, it reads
/// the first surface. Throws as `decode_image` does.
DecodedImage decode_dds(std::string_view file);

/// A DDS file: a header of 128 bytes, then the chain's bytes.
std::string encode_dds(const MipChain& chain);

} // namespace meshc
