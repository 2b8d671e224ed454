#include "formats/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace meshc {
namespace {

/// Length of the well-formed UTF-8 character that `bytes` starts with, or 0. (Unicode, table 3-7.)
std::size_t character_length(std::string_view bytes) {
    const auto within = [&](std::size_t at, unsigned low, unsigned high) {
        return at < bytes.size() && static_cast<unsigned char>(bytes[at]) >= low &&
               static_cast<unsigned char>(bytes[at]) <= high;
    };
    if (within(0, 0x00, 0x7F))
        return 1;
    const std::size_t length = within(0, 0xC2, 0xDF) ? 2 : within(0, 0xE0, 0xEF) ? 3 : within(0, 0xF0, 0xF4) ? 4 : 0;
    const unsigned low = bytes[0] == '\xE0' ? 0xA0 : bytes[0] == '\xF0' ? 0x90 : 0x80;
    const unsigned high = bytes[0] == '\xED' ? 0x9F : bytes[0] == '\xF4' ? 0x8F : 0xBF;
    const bool formed =
        within(1, low, high) && (length < 3 || within(2, 0x80, 0xBF)) && (length < 4 || within(3, 0x80, 0xBF));
    return formed ? length : 0;
}

bool is_control(std::string_view character) {
    return character < " " || character == "\x7F" || (character >= "\xC2\x80" && character <= "\xC2\x9F");
}

/// Matches two sequences, where a `star` in the pattern stands for any run of items. Only the latest star is ever
/// tried again, so the time is at most the product of the lengths.
template <class Equal>
bool matches_sequence(const std::vector<std::string_view>& pattern, const std::vector<std::string_view>& items,
                      std::string_view star, const Equal& equal) {
    std::size_t next = 0, after_star = 0, resume = 0;
    for (std::size_t item = 0; item < items.size();) {
        if (next < pattern.size() && pattern[next] == star) {
            after_star = ++next;
            resume = item;
        } else if (next < pattern.size() && equal(pattern[next], items[item])) {
            ++next;
            ++item;
        } else if (after_star > 0) {
            next = after_star;
            item = ++resume;
        } else {
            return false;
        }
    }
    while (next < pattern.size() && pattern[next] == star)
        ++next;
    return next == pattern.size();
}

std::vector<std::string_view> characters_of(std::string_view text) {
    std::vector<std::string_view> characters;
    for (; !text.empty(); text.remove_prefix(characters.back().size()))
        characters.push_back(text.substr(0, std::max<std::size_t>(character_length(text), 1)));
    return characters;
}

} // namespace

std::string to_lower(std::string_view text) {
    std::string lowered(text);
    for (char& letter : lowered)
        letter = to_lower(letter);
    return lowered;
}

std::string_view trim(std::string_view text) {
    constexpr std::string_view blanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
    return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string_view without_byte_order_mark(std::string_view text) {
    return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

std::string_view unquoted(std::string_view text) {
    return text.size() >= 2 && text.front() == '"' && text.back() == '"' ? text.substr(1, text.size() - 2) : text;
}

std::vector<std::string_view> split(std::string_view text, std::string_view separators) {
    std::vector<std::string_view> pieces;
    for (std::size_t start = 0; start < text.size();) {
        const std::size_t end = std::min(text.find_first_of(separators, start), text.size());
        if (end > start)
            pieces.push_back(text.substr(start, end - start));
        start = end + 1;
    }
    return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
    std::string joined;
    for (const std::string& piece : pieces)
        joined.append(&piece == pieces.data() ? "" : separator).append(piece);
    return joined;
}

bool matches_wildcards(std::string_view pattern, std::string_view text) {
    return matches_sequence(
        characters_of(pattern), characters_of(text), "*",
        [](std::string_view a, std::string_view b) { return a == "?" || equal_ignoring_case(a, b); });
}

bool matches_any_wildcards(const std::vector<std::string>& patterns, std::string_view text) {
    return std::any_of(patterns.begin(), patterns.end(),
                       [&](const std::string& pattern) { return matches_wildcards(pattern, text); });
}

bool matches_glob(std::string_view pattern, std::string_view path) {
    std::vector<std::string_view> names = split(pattern, "/\\");
    if (names.size() == 1)
        names.insert(names.begin(), "**");
    std::erase(names, ".");
    names.emplace_back("**");
    return matches_sequence(names, split(path, "/"), "**", matches_wildcards);
}

bool matches_any_glob(const std::vector<std::string>& patterns, std::string_view path) {
    return std::any_of(patterns.begin(), patterns.end(),
                       [&](const std::string& pattern) { return matches_glob(pattern, path); });
}

std::string to_valid_utf8(std::string_view bytes) {
    std::string text;
    while (!bytes.empty()) {
        const std::size_t length = bytes[0] == 0 ? 0 : character_length(bytes);
        text += length == 0 ? "\xEF\xBF\xBD" : bytes.substr(0, length);
        bytes.remove_prefix(std::max<std::size_t>(length, 1));
    }
    return text;
}

std::string percent_decoded(std::string_view uri) {
    std::string text;
    for (std::size_t at = 0; at < uri.size(); ++at) {
        unsigned char byte = 0;
        const bool escaped = uri[at] == '%' && at + 2 < uri.size() &&
                             std::from_chars(&uri[at + 1], &uri[at + 1] + 2, byte, 16).ptr == &uri[at + 1] + 2;
        text += escaped ? static_cast<char>(byte) : uri[at];
        at += escaped ? 2 : 0;
    }
    return to_valid_utf8(text);
}

std::string printable(std::string_view bytes) {
    std::string text;
    while (!bytes.empty()) {
        const std::size_t length = character_length(bytes);
        const std::string_view character = bytes.substr(0, std::max<std::size_t>(length, 1));
        if (length > 0 && !is_control(character))
            text += character;
        else
            for (const char byte : character)
                text += fmt::format("\\x{:02X}", static_cast<unsigned char>(byte));
        bytes.remove_prefix(character.size());
    }
    return text;
}

} // namespace meshc
