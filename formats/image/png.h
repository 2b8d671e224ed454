#pragma once

#include "formats/image/image.h"

namespace meshc {

bool is_png(std::string_view file);

/// Throws as `decode_image` does.
DecodedImage decode_png(std::string_view file);

} // namespace meshc
