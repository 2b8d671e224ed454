#include "lib/options/values.h"

#include "formats/packing/names.h"
#include "formats/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>
#include <stdexcept>

namespace meshc {
namespace {

/// Nothing unless all of the text is one number.
template <class Number>
std::optional<Number> to_number(std::string_view text) {
    text = trim(text);
    const char* const end = text.data() + text.size();
    Number value{};
    const std::from_chars_result result = std::from_chars(text.data(), end, value);
    if (result.ec != std::errc{} || result.ptr != end)
        return std::nullopt;
    return value;
}

template <class Number>
Number require_in_range(std::optional<Number> value, Number min, Number max) {
    if (value && *value >= min && *value <= max)
        return *value;
    const char* const kind = std::is_integral_v<Number> ? "a whole number" : "a number";
    throw std::invalid_argument(fmt::format("expected {} from {} to {}", kind, min, max));
}

} // namespace

void check_number(double value, double min, double max) {
    require_in_range<double>(value, min, max);
}

void check_count(std::uint64_t value, std::uint64_t min, std::uint64_t max) {
    require_in_range<std::uint64_t>(value, min, max);
}

double parse_number(std::string_view text, double min, double max) {
    return require_in_range(to_number<double>(text), min, max);
}

std::uint64_t parse_count(std::string_view text, std::uint64_t min, std::uint64_t max) {
    return require_in_range(to_number<std::uint64_t>(text), min, max);
}

void check_choice(std::size_t index, std::span<const std::string_view> words) {
    if (index >= words.size())
        throw std::invalid_argument("expected one of " + join({words.begin(), words.end()}, ", "));
}

std::size_t parse_choice(std::string_view text, std::span<const std::string_view> words) {
    const auto found = std::find_if(words.begin(), words.end(),
                                    [&](std::string_view word) { return equal_ignoring_case(word, text); });
    const auto index = static_cast<std::size_t>(found - words.begin());
    check_choice(index, words);
    return index;
}

bool parse_switch(std::string_view text) {
    constexpr std::array<std::string_view, 2> words = {"false", "true"};
    return words[parse_choice(text, words)] == "true";
}

pack::Profile parse_profile(std::string_view text) {
    return static_cast<pack::Profile>(parse_choice(text, pack::profile_names));
}

} // namespace meshc
