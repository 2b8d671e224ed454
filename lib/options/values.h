// The values of options. Each function throws std::invalid_argument with what was expected.
#pragma once

#include "formats/pack/device_limits.h"

#include <span>
#include <string_view>

namespace meshc {

/// Both ends of a range are allowed.
void check_number(double value, double min, double max);
void check_count(std::uint64_t value, std::uint64_t min, std::uint64_t max);

double parse_number(std::string_view text, double min, double max);
std::uint64_t parse_count(std::string_view text, std::uint64_t min, std::uint64_t max);

/// `index` must be the position of one of the words.
void check_choice(std::size_t index, std::span<const std::string_view> words);

/// The position of `text` among the words, in any letter case.
std::size_t parse_choice(std::string_view text, std::span<const std::string_view> words);

/// "true" or "false".
bool parse_switch(std::string_view text);

pack::Profile parse_profile(std::string_view text);

} // namespace meshc
