#include "formats/obj/keywords.h"

#include "formats/obj/lines.h"
#include "formats/support/text.h"

#include <array>

namespace meshc::obj {
namespace {

/// The commonest come first.
constexpr auto keywords = std::to_array<std::pair<std::string_view, Keyword>>({
    {"v", Keyword::v},
    {"f", Keyword::f},
    {"vt", Keyword::vt},
    {"vn", Keyword::vn},
    {"s", Keyword::s},
    {"g", Keyword::g},
    {"o", Keyword::o},
    {"l", Keyword::l},
    {"p", Keyword::p},
    {"fo", Keyword::f}, // Its older name.
    {"usemtl", Keyword::usemtl},
    {"mtllib", Keyword::mtllib},
    {"curv", Keyword::free_form},
    {"surf", Keyword::free_form},
});

/// These only describe curves and surfaces, or instruct Wavefront's renderer.
constexpr std::array ignored_keywords = {
    "vp",  "cstype", "deg", "bmat", "step",  "curv2",    "parm",     "trim",  "hole",  "scrv",       "sp",
    "end", "con",    "mg",  "lod",  "bevel", "c_interp", "d_interp", "ctech", "stech", "shadow_obj", "trace_obj"};

bool is_element(Keyword keyword) {
    return keyword == Keyword::f || keyword == Keyword::l || keyword == Keyword::p;
}

/// It tries the usual starts of a statement first.
Keyword keyword_of(std::string_view statement) {
    if (statement.starts_with("f "))
        return Keyword::f;
    if (statement.starts_with("v "))
        return Keyword::v;
    if (statement.starts_with("vt "))
        return Keyword::vt;
    if (statement.starts_with("vn "))
        return Keyword::vn;
    return to_keyword(take_word(statement));
}

} // namespace

Keyword to_keyword(std::string_view word) {
    for (const auto& [spelling, keyword] : keywords)
        if (equal_ignoring_case(word, spelling))
            return keyword;
    if (word.empty() || word.starts_with('#'))
        return Keyword::none;
    if (word.size() == 1 && is_end_mark(word[0]))
        return Keyword::none;
    for (const std::string_view ignored : ignored_keywords)
        if (equal_ignoring_case(word, ignored))
            return Keyword::none;
    return Keyword::unknown;
}

Counts& Counts::operator+=(const Counts& more) {
    lines += more.lines;
    points += more.points;
    uvs += more.uvs;
    normals += more.normals;
    elements += more.elements;
    return *this;
}

Counts count_statements(std::string_view text) {
    Counts counts;
    Lines lines(text);
    while (!lines.at_end()) {
        const Keyword keyword = keyword_of(lines.next());
        if (keyword == Keyword::v)
            ++counts.points;
        else if (keyword == Keyword::vt)
            ++counts.uvs;
        else if (keyword == Keyword::vn)
            ++counts.normals;
        else if (is_element(keyword))
            ++counts.elements;
    }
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
