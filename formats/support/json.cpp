#include "formats/support/json.h"

#include <fmt/format.h>

#include <charconv>

namespace meshc {
namespace {

/// JSON requires escapes only below U+0020, and nlohmann writes no others. This adds them for DEL and for the C1
/// controls, U+0080 to U+009F, which terminals also obey. In JSON text these occur only inside strings.
std::string with_high_controls_escaped(std::string_view utf8) {
    constexpr unsigned char del = 0x7F;
    // In UTF-8, a C1 control is this lead byte and then its own code.
    constexpr unsigned char c1_lead_byte = 0xC2;
    constexpr unsigned char last_c1_control = 0x9F;

    std::string text;
    text.reserve(utf8.size());
    unsigned char previous = 0;
    for (const char letter : utf8) {
        const auto byte = static_cast<unsigned char>(letter);
        const bool ends_c1_control = previous == c1_lead_byte && byte <= last_c1_control;
        if (ends_c1_control)
            text.pop_back();
        if (ends_c1_control || byte == del)
            text += fmt::format("\\u{:04x}", byte);
        else
            text += letter;
        previous = byte;
    }
    return text;
}

} // namespace

Json json_of(float value) {
    std::array<char, 32> digits{};
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
    double shortest = 0;
    std::from_chars(digits.data(), end, shortest);
    return shortest;
}

Json json_of(std::span<const float> values) {
    Json list = Json::array();
    for (const float value : values)
        list.push_back(json_of(value));
    return list;
}

std::string to_text(const Json& json, int indent) {
    constexpr bool ascii_only = false;
    return with_high_controls_escaped(json.dump(indent, ' ', ascii_only, Json::error_handler_t::replace)) + '\n';
}

} // namespace meshc
