// What OBJ and MTL text have in common: a statement is a line, which starts with a keyword.
#pragma once

#include "formats/support/diagnostics.h"

#include <optional>
#include <string>
#include <string_view>

namespace meshc::obj {

/// Splits a text into statements. Lines end with LF, CR LF or CR, and a backslash at the end of one joins it to the
/// next.
class Lines {
public:
    explicit Lines(std::string_view text, std::uint32_t first_line = 1);

    bool at_end() const { return offset_ == text_.size(); }

    /// The next statement, without its line end. It is valid until the next call.
    std::string_view next();

    /// The text from the next statement on.
    std::string_view rest() const { return {text_.data() + offset_, text_.size() - offset_}; }

    /// Passes the next statement, which the caller has found to be `size` bytes with its line end, and one line.
    void skip_line(std::size_t size) {
        offset_ += size;
        line_ = next_line_;
        ++next_line_;
    }

    /// Where the last statement started.
    std::uint32_t line() const { return line_; }

    /// Where the next one starts.
    std::uint32_t next_line() const { return next_line_; }
    std::size_t offset() const { return offset_; }

    /// Whether the text ended before the last statement did.
    bool is_unterminated() const { return is_unterminated_; }

private:
    std::string_view take_line();
    std::string_view join_lines(std::string_view first);

    std::string_view text_;
    std::size_t offset_ = 0;
    // Each of these is searched for only once it has been passed, since a text may have none.
    std::size_t next_lf_;
    std::size_t next_cr_;
    std::uint32_t line_ = 0;
    std::uint32_t next_line_;
    bool is_unterminated_ = false;
    std::string joined_;
};

constexpr bool is_blank(char byte) {
    return byte == ' ' || byte == '\t';
}

inline void skip_blanks(std::string_view& text) {
    while (!text.empty() && is_blank(text.front()))
        text.remove_prefix(1);
}

/// Takes the first word off the front. Empty if there is none.
inline std::string_view take_word(std::string_view& text) {
    skip_blanks(text);
    std::size_t size = 0;
    while (size < text.size() && !is_blank(text[size]))
        ++size;
    const std::string_view word = text.substr(0, size);
    text.remove_prefix(size);
    return word;
}

/// What comes before a `#` that stands alone. Any other `#` may be part of a name, as in "Material #25".
std::string_view without_comment(std::string_view text);

/// With one space between words, and none round them.
std::string single_spaced(std::string_view text);

/// The number that a whole word stands for. Beside all that `scan_number` reads, it may have a decimal comma, a comma
/// after it, or its exponent's sign before the `e`.
std::optional<double> to_number(std::string_view word);

/// Turns the names and paths of one file into UTF-8.
class NameDecoder {
public:
    /// An empty `encoding` is UTF-8.
    NameDecoder(std::string_view encoding, Diagnostics& diagnostics);

    /// Bytes that are not in the encoding get a warning, and are returned unchanged so that different names still
    /// differ.
    std::string decode(std::string_view bytes) const;

    /// As `decode`, with no warning.
    std::string decode_quietly(std::string_view bytes) const;

private:
    std::string encoding_;
    Diagnostics& diagnostics_;
};

} // namespace meshc::obj
