#pragma once

#include "formats/image/image.h"

namespace meshc {

/// A TGA file has no signature, so this asks whether its header makes sense.
bool is_tga(std::string_view file);

/// Follows the Truevision TGA File Format Specification 2.0. Throws as `decode_image` does.
DecodedImage decode_tga(std::string_view file);

} // namespace meshc
