// The kinds of statement in an OBJ file.
#pragma once

#include <string_view>

namespace meshc::obj {

/// `none` is an empty line, a comment, or a statement that changes neither the faces nor their look.
enum class Keyword { none, unknown, v, vt, vn, f, l, p, o, g, s, usemtl, mtllib, free_form };

/// ZBrush ends a file with a NUL, and DOS programs with a Ctrl-Z.
constexpr bool is_end_mark(char byte) {
    return byte == '\0' || byte == '\x1A';
}

/// `word` is the first of a statement, in any letter case.
Keyword to_keyword(std::string_view word);

/// Recognises only the commonest starts of a line: `f`, `v`, `vt` or `vn`, and a space. Any other is `unknown`.
constexpr Keyword plain_keyword_at(std::string_view text) {
    if (text.size() < 3)
        return Keyword::unknown;
    if (text[0] == 'f' && text[1] == ' ')
        return Keyword::f;
    if (text[0] == 'v' && text[1] == ' ')
        return Keyword::v;
    if (text[0] == 'v' && text[1] == 't' && text[2] == ' ')
        return Keyword::vt;
    if (text[0] == 'v' && text[1] == 'n' && text[2] == ' ')
        return Keyword::vn;
    return Keyword::unknown;
}

} // namespace meshc::obj
