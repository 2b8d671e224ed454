#pragma once

#include "formats/image/image.h"

namespace meshc {

/// Decodes a PNG file that the caller has checked, since stb takes much damage for a picture. `texel_count` is what its
/// header states.
Image decode_with_stb(std::string_view file, std::size_t texel_count);

} // namespace meshc
