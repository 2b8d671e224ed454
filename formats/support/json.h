// A heavy header: include it only where JSON is made or read.
#pragma once

#include <nlohmann/json.hpp>

#include <charconv>

namespace meshc {

using Json = nlohmann::ordered_json;

/// A float as the shortest decimal that gives it back: 0.8, not 0.800000011920929.
inline Json json_of(float value) {
    std::array<char, 32> text{};
    double shortest = 0;
    std::from_chars(text.data(), std::to_chars(text.data(), text.data() + text.size(), value).ptr, shortest);
    return shortest;
}

template <class Element, std::size_t count>
Json json_of(const std::array<Element, count>& values) {
    Json list = Json::array();
    for (const Element& value : values)
        list.push_back(json_of(value));
    return list;
}

/// Bytes that are not UTF-8, as a path may have, become U+FFFD. An `indent` of -1 gives one line.
inline std::string to_text(const Json& json, int indent) {
    return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace meshc
