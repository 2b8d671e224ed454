#include "formats/obj/keywords.h"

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

} // namespace meshc::obj
