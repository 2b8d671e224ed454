#pragma once

#include "formats/support/array.h"

#include <optional>
#include <string_view>

namespace meshc {

/// Skips padding and line breaks. Nothing if there is any other character that is not a digit.
std::optional<Bytes> decode_base64(std::string_view text);

} // namespace meshc
