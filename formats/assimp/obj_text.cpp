#include "formats/assimp/obj_text.h"

#include "formats/support/text.h"

#include <set>

namespace meshc::assimp {
namespace {

/// Whether the only white space is line feeds and single spaces between words, and nothing looks like a closing
/// comment or a number that starts with its point.
bool is_tidy(std::string_view text) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(text.data());
    unsigned char untidy = text.starts_with(' ') || !text.ends_with('\n') ? 1 : 0;
    for (std::size_t at = 1; at < text.size(); ++at) { // No early exit, so that the loop vectorises.
        const unsigned char before = bytes[at - 1], byte = bytes[at];
        untidy |= static_cast<unsigned char>((before == '\t') | (before == '\r') | ((before == ' ') & (byte <= ' ')) |
                                             ((before != '\n') & (byte == '#')) | ((before == '\n') & (byte == ' ')) |
                                             ((byte == '.') & ((before == ' ') | (before == '-') | (before == '+'))));
    }
    return untidy == 0;
}

/// In other lines a `#` or a `.` may be part of a name.
bool holds_numbers(std::string_view line) {
    const std::string_view keyword = line.substr(0, line.substr(0, 3).find(' '));
    return keyword == "v" || keyword == "vt" || keyword == "vn" || keyword == "f" || keyword == "l" || keyword == "p";
}

FileContents tidied(std::string_view text) {
    Bytes tidy(text.size() + text.size() / 2 + 1); // At worst, every second byte is a point that gains a zero.
    std::size_t size = 0, line_start = 0;
    const auto line = [&] { return as_text(tidy).substr(line_start, size - line_start); };
    const auto in_file_name = [&] { return line().starts_with("mtllib ") && line() != "mtllib "; };
    const auto starts_number = [&] {
        return size > line_start && (tidy[size - 1] == ' ' || tidy[size - 1] == '-' || tidy[size - 1] == '+') &&
               holds_numbers(line());
    };
    const auto end_line = [&] {
        while (size > line_start && tidy[size - 1] == ' ')
            --size;
        if (size > line_start)
            tidy[size++] = '\n';
        line_start = size;
    };
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char byte = text[at];
        if (byte == '\n' || byte == '\r') {
            end_line();
        } else if (byte == ' ' || byte == '\t') {
            if (size > line_start && (tidy[size - 1] != ' ' || in_file_name()))
                tidy[size++] = ' ';
        } else if (byte == '#' && holds_numbers(line())) {
            at = std::min(text.find_first_of("\r\n", at), text.size()) - 1;
        } else {
            if (byte == '.' && starts_number())
                tidy[size++] = '0';
            tidy[size++] = static_cast<unsigned char>(byte);
        }
    }
    end_line();
    tidy.resize(size);
    return to_contents(std::move(tidy));
}

/// Assimp reads a group's name whole, and starts a node each time it changes. So each `o` of a tidy file becomes a `g`,
/// if any would be misread.
FileContents with_objects_as_groups(FileContents file) {
    const std::string_view text = file.bytes;
    std::vector<std::size_t> starts;
    std::set<std::string_view> names;
    bool misread = false;
    for (std::size_t at = text.find("o "); at != std::string_view::npos; at = text.find("o ", at + 1)) {
        if (at > 0 && text[at - 1] != '\n')
            continue;
        const std::string_view name = text.substr(at + 2, text.find('\n', at) - at - 2);
        misread = misread || name.find(' ') != std::string_view::npos || !names.insert(name).second;
        starts.push_back(at);
    }
    if (!misread)
        return file;
    Bytes copy(text.begin(), text.end());
    for (const std::size_t start : starts)
        copy[start] = 'g';
    return to_contents(std::move(copy));
}

} // namespace

FileContents restate_obj(FileContents file) {
    file.bytes = without_byte_order_mark(file.bytes);
    return with_objects_as_groups(is_tidy(file.bytes) ? file : tidied(file.bytes));
}

} // namespace meshc::assimp
