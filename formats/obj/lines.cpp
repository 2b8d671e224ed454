#include "formats/obj/lines.h"

#include "formats/support/decode.h"
#include "formats/support/numbers.h"
#include "formats/support/system/os.h"
#include "formats/support/word_scanner.h"

#include <algorithm>

namespace meshc::obj {
namespace {

std::string_view without_trailing_blanks(std::string_view line) {
    while (!line.empty() && is_blank(line.back()))
        line.remove_suffix(1);
    return line;
}

/// A backslash after a letter ends a Windows folder, or is the second byte of a CP932 character.
bool is_continued(std::string_view line) {
    line = without_trailing_blanks(line);
    if (!line.ends_with('\\'))
        return false;
    line.remove_suffix(1);
    const bool is_in_comment = line.find('#') != std::string_view::npos;
    return !is_in_comment && (line.empty() || is_blank(line.back()) || is_digit(line.back()));
}

} // namespace

Lines::Lines(std::string_view text, std::uint32_t first_line)
    : text_(text), next_lf_(text.find('\n')), next_cr_(text.find('\r')), next_line_(first_line) {}

std::string_view Lines::next() {
    line_ = next_line_;
    const std::string_view line = take_line();
    return is_continued(line) ? join_lines(line) : line;
}

std::string_view Lines::take_line() {
    if (next_lf_ < offset_)
        next_lf_ = text_.find('\n', offset_);
    if (next_cr_ < offset_)
        next_cr_ = text_.find('\r', offset_);
    const std::size_t end = std::min({next_lf_, next_cr_, text_.size()});
    const std::string_view line = text_.substr(offset_, end - offset_);

    is_unterminated_ = end == text_.size();
    const bool is_cr_lf = end == next_cr_ && end + 1 == next_lf_;
    offset_ = std::min(end + (is_cr_lf ? 2 : 1), text_.size());
    ++next_line_;
    return line;
}

/// A backslash that no line follows stays in the statement.
std::string_view Lines::join_lines(std::string_view first) {
    joined_.clear();
    std::string_view line = first;
    while (is_continued(line) && !at_end()) {
        joined_ += line.substr(0, line.rfind('\\'));
        joined_ += ' ';
        line = take_line();
    }
    if (is_continued(line))
        is_unterminated_ = true;
    joined_ += line;
    return joined_;
}

std::string_view without_comment(std::string_view text) {
    std::string_view rest = text;
    while (!rest.empty())
        if (take_word(rest) == "#")
            return text.substr(0, text.size() - rest.size() - 1);
    return text;
}

std::string single_spaced(std::string_view text) {
    std::string words;
    for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
        if (!words.empty())
            words += ' ';
        words += word;
    }
    return words;
}

std::optional<double> to_number(std::string_view word) {
    if (word.ends_with(','))
        word.remove_suffix(1);
    std::string text(word);
    std::replace(text.begin(), text.end(), ',', '.');
    const std::size_t sign = text.find_first_of("+-", 1);
    if (sign != std::string::npos && text[sign + 1] == 'e')
        std::swap(text[sign], text[sign + 1]);
    return meshc::to_number(text);
}

NameDecoder::NameDecoder(std::string_view encoding, Diagnostics& diagnostics)
    : encoding_(encoding.empty() ? "UTF-8" : encoding), diagnostics_(diagnostics) {}

std::string NameDecoder::decode(std::string_view bytes) const {
    if (std::optional<std::string> text = os::decode_text(bytes, encoding_))
        return std::move(*text);
    warn_of_bad_encoding(diagnostics_);
    return std::string(bytes);
}

std::string NameDecoder::decode_quietly(std::string_view bytes) const {
    return os::decode_text(bytes, encoding_).value_or(std::string(bytes));
}

} // namespace meshc::obj
