#include "formats/obj/counts.h"

#include "formats/obj/keywords.h"
#include "formats/obj/lines.h"
#include "formats/support/find_all.h"
#include "formats/support/text.h"

#include <algorithm>

namespace meshc::obj {
namespace {

bool is_element(Keyword keyword) {
    return keyword == Keyword::f || keyword == Keyword::l || keyword == Keyword::p;
}

/// Of the statement that the text starts with.
inline Keyword keyword_at(std::string_view text) {
    if (const Keyword keyword = plain_keyword_at(text); keyword != Keyword::unknown)
        return keyword;
    std::string_view line(text.begin(), std::find_if(text.begin(), text.end(), is_line_end));
    return to_keyword(take_word(line));
}

inline void count_statement(Keyword keyword, Counts& counts) {
    if (keyword == Keyword::v)
        ++counts.points;
    else if (keyword == Keyword::vt)
        ++counts.uvs;
    else if (keyword == Keyword::vn)
        ++counts.normals;
    else if (is_element(keyword))
        ++counts.elements;
}

/// Whether it is certain that no line is continued, and that none ends with only a CR.
bool has_plain_line_ends(std::string_view text) {
    bool is_plain = text.find('\\') == std::string_view::npos;
    if (text.find('\r') != std::string_view::npos)
        find_all(text, '\r', [&](std::size_t at) { is_plain &= at + 1 < text.size() && text[at + 1] == '\n'; });
    return is_plain;
}

/// For a text with plain line ends.
Counts count_plain_lines(std::string_view text) {
    Counts counts;
    const auto count_line = [&](std::size_t start) {
        if (start == text.size())
            return;
        ++counts.lines;
        count_statement(keyword_at(text.substr(start)), counts);
    };
    count_line(0);
    find_all(text, '\n', [&](std::size_t line_feed) { count_line(line_feed + 1); });
    return counts;
}

} // namespace

Counts& Counts::operator+=(const Counts& more) {
    lines += more.lines;
    points += more.points;
    uvs += more.uvs;
    normals += more.normals;
    elements += more.elements;
    return *this;
}

Counts count_statements(std::string_view text) {
    if (has_plain_line_ends(text))
        return count_plain_lines(text);
    Counts counts;
    Lines lines(text);
    while (!lines.at_end())
        count_statement(keyword_at(lines.next()), counts);
    counts.lines = lines.next_line() - 1;
    return counts;
}

std::uint64_t count_corners(std::string_view text) {
    std::uint64_t count = 0;
    for (Lines lines(text); !lines.at_end();) {
        std::string_view statement = lines.next();
        const Keyword keyword = to_keyword(take_word(statement));
        if (!is_element(keyword))
            continue;
        statement = statement.substr(0, statement.find('#'));
        std::uint64_t words = 0;
        while (!take_word(statement).empty())
            ++words;
        const bool is_polyline = keyword == Keyword::l && words > 0;
        count += is_polyline ? 2 * (words - 1) : words;
    }
    return count;
}

} // namespace meshc::obj
