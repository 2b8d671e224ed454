#pragma once

#include "formats/image/image.h"

namespace meshc {

/// Also true of a DIB, which is a BMP without the first 14 bytes.
bool is_bmp(std::string_view file);

/// Reads a Windows or OS/2 bitmap. Throws as `decode_image` does.
DecodedImage decode_bmp(std::string_view file);

} // namespace meshc
