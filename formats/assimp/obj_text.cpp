#include "formats/assimp/obj_text.h"

#include "formats/support/assert.h"
#include "formats/support/text.h"

#include <set>

namespace meshc::assimp {
namespace {

/// Whether two neighbouring bytes show something that `tidied` might change. It uses `&` and `|` in place of `&&` and
/// `||`, since branches would keep the loop in `is_tidy` from vectorising.
bool is_untidy_pair(unsigned char before, unsigned char byte) {
    const bool other_white_space = (before == '\t') | (before == '\r');
    const bool extra_space = (before == ' ') & (byte <= ' ');
    const bool indent = (before == '\n') & (byte == ' ');
    const bool trailing_comment = (before != '\n') & (byte == '#');
    const bool leading_point = (byte == '.') & ((before == ' ') | (before == '-') | (before == '+'));
    return other_white_space | extra_space | indent | trailing_comment | leading_point;
}

/// Whether the only white space is line feeds and single spaces between words, and nothing looks like a trailing
/// comment or a number that starts with its point.
bool is_tidy(std::string_view text) {
    if (text.starts_with(' ') || !text.ends_with('\n'))
        return false;
    const auto* bytes = reinterpret_cast<const unsigned char*>(text.data());
    unsigned char untidy = 0;
    for (std::size_t at = 1; at < text.size(); ++at) // No early exit, so that the loop vectorises.
        untidy |= static_cast<unsigned char>(is_untidy_pair(bytes[at - 1], bytes[at]));
    return untidy == 0;
}

/// In other lines a `#` or a `.` may be part of a name.
bool holds_numbers(std::string_view line) {
    constexpr std::size_t max_keyword_size = 2;
    const std::size_t space = line.substr(0, max_keyword_size + 1).find(' ');
    const std::string_view keyword = line.substr(0, space);
    return keyword == "v" || keyword == "vt" || keyword == "vn" || keyword == "f" || keyword == "l" || keyword == "p";
}

/// Writes lines with no indent, single spaces, and a digit before each number's point. Empty lines are dropped.
class TidyWriter {
public:
    /// `buffer` must have room for all that is written. Nothing checks it, since this runs for every byte.
    explicit TidyWriter(char* buffer) : buffer_(buffer) {}

    std::size_t size() const { return size_; }

    /// What has been written of the current line.
    std::string_view line() const { return {buffer_ + line_start_, size_ - line_start_}; }

    void add_space() {
        if (line().empty())
            return;
        if (line().back() != ' ' || is_in_file_name())
            put(' ');
    }

    void add_text(char byte) {
        if (byte == '.' && is_at_start_of_number())
            put('0');
        put(byte);
    }

    void end_line() {
        while (line().ends_with(' '))
            --size_;
        if (!line().empty())
            put('\n');
        line_start_ = size_;
    }

private:
    void put(char byte) {
        buffer_[size_] = byte;
        ++size_;
    }

    /// A file's name keeps all its spaces.
    bool is_in_file_name() const {
        constexpr std::string_view keyword = "mtllib ";
        return line().starts_with(keyword) && line().size() > keyword.size();
    }

    bool is_at_start_of_number() const {
        if (line().empty())
            return false;
        const char last = line().back();
        const bool follows_space_or_sign = last == ' ' || last == '-' || last == '+';
        return follows_space_or_sign && holds_numbers(line());
    }

    char* buffer_;
    std::size_t size_ = 0;
    std::size_t line_start_ = 0;
};

FileContents tidied(std::string_view text) {
    // At worst, every second byte is a point that gains a zero, and the last line gains a line feed.
    Bytes tidy(text.size() + text.size() / 2 + 1);
    TidyWriter writer(reinterpret_cast<char*>(tidy.data()));
    for (std::size_t at = 0; at < text.size(); ++at) {
        const char byte = text[at];
        if (byte == '\n' || byte == '\r') {
            writer.end_line();
        } else if (byte == ' ' || byte == '\t') {
            writer.add_space();
        } else if (byte == '#' && holds_numbers(writer.line())) {
            const std::size_t line_end = std::min(text.find_first_of("\r\n", at), text.size());
            at = line_end - 1; // Skips the comment.
        } else {
            writer.add_text(byte);
        }
    }
    writer.end_line();
    MESHC_ASSERT(writer.size() <= tidy.size());
    tidy.resize(writer.size());
    return to_contents(std::move(tidy));
}

constexpr std::string_view object_keyword = "o ";

/// The offset of each `o` statement in tidy text.
std::vector<std::size_t> find_object_statements(std::string_view text) {
    std::vector<std::size_t> starts;
    std::size_t at = text.find(object_keyword);
    while (at != std::string_view::npos) {
        const bool starts_line = at == 0 || text[at - 1] == '\n';
        if (starts_line)
            starts.push_back(at);
        at = text.find(object_keyword, at + 1);
    }
    return starts;
}

/// Whether the name in one of these `o` statements has a space, or is repeated.
bool has_misread_object_name(std::string_view text, const std::vector<std::size_t>& starts) {
    std::set<std::string_view> names;
    for (const std::size_t start : starts) {
        const std::string_view rest = text.substr(start + object_keyword.size());
        const std::string_view name = rest.substr(0, rest.find('\n'));
        if (name.find(' ') != std::string_view::npos || names.contains(name))
            return true;
        names.insert(name);
    }
    return false;
}

/// Assimp reads a group's name whole, and starts a node each time it changes. So each `o` of a tidy file becomes a `g`,
/// if any would be misread.
FileContents with_objects_as_groups(FileContents file) {
    const std::string_view text = file.bytes;
    const std::vector<std::size_t> starts = find_object_statements(text);
    if (!has_misread_object_name(text, starts))
        return file;
    Bytes copy(text.begin(), text.end());
    for (const std::size_t start : starts)
        copy[start] = 'g';
    return to_contents(std::move(copy));
}

} // namespace

FileContents restate_obj(FileContents file) {
    file.bytes = without_byte_order_mark(file.bytes);
    if (!is_tidy(file.bytes))
        file = tidied(file.bytes);
    return with_objects_as_groups(std::move(file));
}

} // namespace meshc::assimp
