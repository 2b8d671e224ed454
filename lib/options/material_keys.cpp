#include "lib/options/material_keys.h"

#include "formats/support/text.h"
#include "lib/options/values.h"

#include <fmt/format.h>

#include <charconv>
#include <stdexcept>

namespace meshc {
namespace {

constexpr const char* color_usage = "expected #RRGGBB, #RRGGBBAA, or 3 or 4 numbers from 0 to 1 such as 1,0.5,0";

float parse_fraction(std::string_view text) {
    return static_cast<float>(parse_number(text, 0, 1));
}

void check_fraction(float value) {
    check_number(value, 0, 1);
}

/// Two digits for each component.
std::vector<float> parse_hex_components(std::string_view digits) {
    constexpr int hexadecimal = 16;
    std::vector<float> components;
    for (; digits.size() >= 2; digits.remove_prefix(2)) {
        const char* const end = digits.data() + 2;
        unsigned byte = 0;
        if (std::from_chars(digits.data(), end, byte, hexadecimal).ptr != end)
            break;
        components.push_back(static_cast<float>(byte) / 255);
    }
    if (!digits.empty())
        throw std::invalid_argument(color_usage);
    return components;
}

std::vector<float> parse_decimal_components(std::string_view text) {
    std::vector<float> components;
    try {
        for (const std::string_view number : split(text, ", "))
            components.push_back(parse_fraction(number));
    } catch (const std::invalid_argument&) {
        throw std::invalid_argument(color_usage);
    }
    return components;
}

MaterialColor parse_material_color(std::string_view text) {
    text = trim(text);
    const bool is_hex = text.starts_with('#');
    const std::vector<float> components =
        is_hex ? parse_hex_components(text.substr(1)) : parse_decimal_components(text);
    if (components.size() != 3 && components.size() != 4)
        throw std::invalid_argument(color_usage);
    MaterialColor color{.rgb = {components[0], components[1], components[2]}};
    if (components.size() == 4)
        color.alpha = components[3];
    return color;
}

void check_material_color(const MaterialColor& color) {
    for (const float component : color.rgb)
        check_fraction(component);
    check_fraction(color.alpha.value_or(1));
}

std::string parse_image_path(std::string_view text) {
    text = trim(text);
    return equal_ignoring_case(text, "none") ? "" : std::string(text);
}

std::uint32_t parse_max_size(std::string_view text) {
    return static_cast<std::uint32_t>(parse_count(text, min_texture_size_limit, pack::max_texture_side));
}

void check_max_size(std::uint32_t size) {
    check_count(size, min_texture_size_limit, pack::max_texture_side);
}

template <class Value, class Parse, class Check>
MaterialKey checked_key(std::string_view name, std::optional<Value> MaterialOverride::*field, Parse parse,
                        Check check) {
    const auto parse_field = [=](std::string_view text, MaterialOverride& entry) { entry.*field = parse(text); };
    const auto check_field = [=](const MaterialOverride& entry) {
        if (const std::optional<Value>& value = entry.*field)
            check(*value);
    };
    return {name, parse_field, check_field};
}

/// For a field whose every value is valid.
template <class Value, class Parse>
MaterialKey plain_key(std::string_view name, std::optional<Value> MaterialOverride::*field, Parse parse) {
    return checked_key(name, field, parse, [](const Value& /*value*/) {});
}

MaterialKey path_key(std::string_view name, std::optional<std::string> MaterialOverride::*field) {
    MaterialKey key = plain_key(name, field, parse_image_path);
    key.is_path = true;
    return key;
}

/// The words are in the order of the enumeration, which starts at `first`.
template <class Value>
MaterialKey choice_key(std::string_view name, std::optional<Value> MaterialOverride::*field,
                       const std::vector<std::string_view>& words, Value first = {}) {
    const auto offset = static_cast<std::size_t>(first);
    const auto parse = [=](std::string_view text) { return static_cast<Value>(offset + parse_choice(text, words)); };
    const auto check = [=](Value value) { check_choice(static_cast<std::size_t>(value) - offset, words); };
    return checked_key(name, field, parse, check);
}

const std::vector<MaterialKey>& material_keys() {
    static const std::vector<MaterialKey> keys = {
        path_key("texture", &MaterialOverride::texture),
        path_key("normal-map", &MaterialOverride::normal_map),
        choice_key("normal-green", &MaterialOverride::normal_green, {"down", "up"}),
        checked_key("color", &MaterialOverride::color, parse_material_color, check_material_color),
        choice_key("blend", &MaterialOverride::blend, {"auto", "opaque", "masked", "blended"}),
        checked_key("cutoff", &MaterialOverride::cutoff, parse_fraction, check_fraction),
        plain_key("two-sided", &MaterialOverride::two_sided, parse_switch),
        plain_key("unlit", &MaterialOverride::unlit, parse_switch),
        choice_key("filter", &MaterialOverride::filter, {"point", "linear"}, pack::Filter::point),
        choice_key("format", &MaterialOverride::format, {texture_format_words.begin(), texture_format_words.end()}),
        checked_key("max-size", &MaterialOverride::max_size, parse_max_size, check_max_size),
    };
    return keys;
}

} // namespace

const MaterialKey* find_material_key(std::string_view name) {
    for (const MaterialKey& key : material_keys())
        if (key.name == name)
            return &key;
    return nullptr;
}

std::string material_key_names() {
    std::vector<std::string> names;
    for (const MaterialKey& key : material_keys())
        names.emplace_back(key.name);
    return join(names, ", ");
}

MaterialOverride parse_material_override(std::string_view text) {
    constexpr std::size_t not_found = std::string_view::npos;
    std::string fault = "expected NAME:KEY=VALUE, such as \"glass*:blend=blended\"";
    // The name has at least one character.
    for (std::size_t colon = text.find(':', 1); colon != not_found; colon = text.find(':', colon + 1)) {
        const std::size_t key_end = text.find_first_of(":=", colon + 1);
        if (key_end == not_found || text[key_end] != '=')
            continue;
        const std::string_view key_name = trim(text.substr(colon + 1, key_end - colon - 1));
        if (const MaterialKey* key = find_material_key(key_name)) {
            MaterialOverride entry{.match = {std::string(text.substr(0, colon))}};
            key->parse(trim(text.substr(key_end + 1)), entry);
            return entry;
        }
        fault = fmt::format("unknown key '{}'", key_name);
    }
    throw std::invalid_argument(fmt::format("{}; the keys are {}", fault, material_key_names()));
}

void check_material_override(const MaterialOverride& entry) {
    if (entry.match.empty())
        throw std::invalid_argument("expected a name or a wildcard in `match`");
    for (const MaterialKey& key : material_keys()) {
        try {
            key.check(entry);
        } catch (const std::invalid_argument& error) {
            throw std::invalid_argument(fmt::format("{}: {}", key.name, error.what()));
        }
    }
}

} // namespace meshc
