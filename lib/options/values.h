// The values of options. Each function throws std::invalid_argument with what was expected.
#pragma once

#include "formats/pack/device_limits.h"

#include <string_view>
#include <vector>

namespace meshc {

double parse_number(std::string_view text, double least, double most);
std::uint64_t parse_count(std::string_view text, std::uint64_t least, std::uint64_t most);

/// The place of `text` among the words.
std::size_t parse_choice(std::string_view text, const std::vector<std::string_view>& words);

inline bool parse_flag(std::string_view text) {
    return parse_choice(text, {"false", "true"}) == 1;
}

pack::Profile parse_profile(std::string_view text);

} // namespace meshc
