#pragma once

#include "formats/image/image.h"

namespace meshc {

bool is_jpeg(std::string_view file);

/// Reads a sequential or progressive JPEG. Throws as `decode_image` does.
DecodedImage decode_jpeg(std::string_view file);

/// The version of libjpeg-turbo.
std::string jpeg_version();

} // namespace meshc
