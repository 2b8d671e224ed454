// A heavy header: include it only where JSON is made or read. Nested initialiser lists of Json are slow to compile,
// so objects are built one key at a time.
#pragma once

#include <nlohmann/json.hpp>

#include <array>
#include <span>
#include <string>

namespace meshc {

/// Keys keep the order in which they were added. Adding one moves the object's other values.
using Json = nlohmann::ordered_json;

/// A float as the shortest decimal that gives it back: 0.8, not 0.800000011920929.
Json json_of(float value);

/// A list of such numbers.
Json json_of(std::span<const float> values);

/// A list of such lists.
template <std::size_t column_count, std::size_t row_count>
Json json_of(const std::array<std::array<float, column_count>, row_count>& rows) {
    Json list = Json::array();
    for (const std::array<float, column_count>& row : rows)
        list.push_back(json_of(row));
    return list;
}

/// Text that ends with a line break, and is safe to print on a terminal: every control character in a string is
/// escaped. Bytes that are not UTF-8, as a path may have, become U+FFFD. An `indent` of -1 gives one line.
std::string to_text(const Json& json, int indent);

} // namespace meshc
