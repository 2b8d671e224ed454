// The quick way through the lines that make up nearly all of a large file: vertices and faces, with plain numbers and
// no comment. Each function starts after a line's keyword, and returns the start of the next line. It returns null for
// any other form, or near the end of the text; the line is then for the full parser.
#pragma once

#include "formats/obj/counts.h"
#include "formats/obj/document.h"
#include "formats/support/plain_numbers.h"

namespace meshc::obj {

/// `at` is just after a line's last word, and the text has at least three more bytes.
inline const char* after_plain_line_end(const char* at) {
    if (*at == ' ')
        ++at;
    if (*at == '\r')
        ++at;
    return *at == '\n' ? at + 1 : nullptr;
}

/// Exactly `numbers.size()` numbers.
template <std::size_t count>
const char* scan_plain_numbers(const char* at, const char* end, std::array<double, count>& numbers) {
    if (end - at < static_cast<std::ptrdiff_t>(count + 1) * plain_number_room)
        return nullptr;
    if (at[0] == ' ' && at[1] == ' ') // 3ds Max writes two after `v`.
        ++at;
    for (double& number : numbers) {
        const Scanned<double> scanned = scan_plain_number(at + 1);
        if (*at != ' ' || scanned.end == at + 1)
            return nullptr;
        number = scanned.value;
        at = scanned.end;
    }
    return after_plain_line_end(at);
}

/// A triangle or a quad, as written.
struct PlainFace {
    std::array<Corner, 4> corners;
    Index size = 0;
};

/// Its indices must count from 1, and be within `total`.
inline const char* scan_plain_face(const char* at, const char* end, const Counts& total, PlainFace& face) {
    constexpr std::ptrdiff_t max_indices = 12;
    if (end - at < max_indices * plain_number_room)
        return nullptr;
    bool is_plain = true;
    const auto take_index = [&](Index count) {
        const Scanned<std::int64_t> scanned = scan_plain_digits(at + 1);
        at = scanned.end;
        const auto index = static_cast<Index>(scanned.value - 1); // 0, or no number, becomes a huge index.
        is_plain &= index < count;
        return index;
    };

    Index size = 0;
    for (; size < face.corners.size() && at[0] == ' ' && is_digit(at[1]); ++size) {
        Corner corner{.point = take_index(total.points), .uv = no_index, .normal = no_index};
        if (*at == '/') {
            if (at[1] == '/')
                ++at;
            else
                corner.uv = take_index(total.uvs);
            if (*at == '/')
                corner.normal = take_index(total.normals);
        }
        face.corners[size] = corner;
    }
    face.size = size;
    return is_plain && size >= 3 ? after_plain_line_end(at) : nullptr;
}

} // namespace meshc::obj
