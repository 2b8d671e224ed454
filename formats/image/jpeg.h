#pragma once

#include "formats/image/image.h"

namespace meshc {

bool is_jpeg(std::string_view file);

/// Reads a sequential or progressive JPEG with Huffman codes. Throws as `decode_image` does.
DecodedImage decode_jpeg(std::string_view file);

} // namespace meshc
