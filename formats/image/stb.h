#pragma once

#include "formats/image/image.h"

namespace meshc {

/// Decodes a PNG or JPEG file that the caller has checked, since stb takes much damage for a picture. `format` names it
/// in errors, and `texel_count` is what its header states.
Image decode_with_stb(std::string_view file, std::string_view format, std::size_t texel_count);

} // namespace meshc
