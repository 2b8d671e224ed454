#include "lib/options/values.h"

#include "formats/packing/names.h"
#include "formats/support/text.h"

#include <fmt/core.h>

#include <charconv>
#include <stdexcept>

namespace meshc {
namespace {

template <class Number>
Number parse(std::string_view text, Number least, Number most, const char* kind) {
    text = trim(text);
    Number value{};
    const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (fault != std::errc{} || end != text.data() + text.size() || !(value >= least && value <= most))
        throw std::invalid_argument(fmt::format("expected {} from {} to {}", kind, least, most));
    return value;
}

} // namespace

double parse_number(std::string_view text, double least, double most) {
    return parse(text, least, most, "a number");
}

std::uint64_t parse_count(std::string_view text, std::uint64_t least, std::uint64_t most) {
    return parse(text, least, most, "a whole number");
}

std::size_t parse_choice(std::string_view text, const std::vector<std::string_view>& words) {
    for (const std::string_view& word : words)
        if (equal_ignoring_case(word, text))
            return static_cast<std::size_t>(&word - words.data());
    throw std::invalid_argument("expected one of " + join(std::vector<std::string>(words.begin(), words.end()), ", "));
}

pack::Profile parse_profile(std::string_view text) {
    return static_cast<pack::Profile>(parse_choice(text, {pack::profile_names.begin(), pack::profile_names.end()}));
}

} // namespace meshc
