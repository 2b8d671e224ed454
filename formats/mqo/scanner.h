#pragma once

#include "formats/support/array.h"
#include "formats/support/limits.h"
#include "formats/support/plain_numbers.h"
#include "formats/support/text.h"

#include <cmath>
#include <optional>

namespace meshc::mqo {

/// Reads the tokens of a document, or of a range of one. It works on bytes: no second byte of a CP932 character is a
/// quote, a space or a parenthesis. A function that expects a token throws an Error with the line if it is not there.
///
/// The functions defined in this header run for every number of a model, and are here so that they are inlined.
class Scanner {
public:
    explicit Scanner(std::string_view document)
        : start_(document.data()), at_(start_), end_(start_ + document.size()), counted_to_(start_) {}

    /// A scanner for `range`, which must lie in the same document.
    Scanner within(std::string_view range) const;

    std::string_view rest() const { return {at_, static_cast<std::size_t>(end_ - at_)}; }

    /// `bytes` must be at most the size of `rest()`.
    void advance(std::size_t bytes) { at_ += bytes; }

    /// Returns to an earlier place, which was the start of `rest()`.
    void move_back_to(const char* place) { at_ = place; }

    /// Skips white space, and says whether anything is left.
    bool more() {
        while (at_ != end_ && is_space(*at_))
            ++at_;
        return at_ != end_;
    }

    /// Skips blanks, and says whether the line has anything left.
    bool more_on_line() {
        while (at_ != end_ && is_space(*at_) && !is_line_end(*at_))
            ++at_;
        return at_ != end_ && !is_line_end(*at_);
    }

    bool next_is(char symbol) { return more() && *at_ == symbol; }
    bool next_is_word() { return more() && is_letter(*at_); }
    bool next_is_digit() { return more() && is_digit(*at_); }

    /// Reads `symbol` if it is next, and says whether it was.
    bool take(char symbol) {
        if (!next_is(symbol))
            return false;
        ++at_;
        return true;
    }

    /// Reads exactly these bytes if they are next, and says whether they were. It skips no white space.
    template <std::size_t size>
    bool take_text(const char (&text)[size]) { // NOLINT(modernize-avoid-c-arrays): a literal, whose size is then known
        constexpr std::size_t length = size - 1;
        if (rest().size() < length || std::memcmp(at_, text, length) != 0)
            return false;
        at_ += length;
        return true;
    }

    void expect(char symbol) {
        if (!take(symbol))
            fail_expecting(std::string{'\'', symbol, '\''});
    }

    /// Letters, digits and underscores; empty if something else is next.
    std::string_view word() {
        more();
        const char* const first = at_;
        while (at_ != end_ && (is_letter(*at_) || is_digit(*at_)))
            ++at_;
        return {first, static_cast<std::size_t>(at_ - first)};
    }

    /// The bytes between two quotes. There are no escapes.
    std::string_view quoted();

    /// What is left of the line, without moving on.
    std::string_view peek_line() const;

    std::int64_t integer() {
        more();
        const char* const first = at_;
        const auto [value, end] = scan_integer(first, end_);
        at_ = end;
        if (end == first || !at_delimiter())
            fail_in_token(first, "a whole number");
        return value;
    }

    /// A finite number, within the limit for coordinates.
    float number() { return static_cast<float>(exact_number()); }

    /// As `number`, before it is rounded.
    double exact_number();

    /// The quick way through a list as Metasequoia writes it. Reads `values.size()` plain numbers, at least one, with
    /// one space between them; then one byte, which must pass `is_last`. False if the text is anything else: the
    /// scanner has then not moved, and `values` mean nothing.
    template <class Number>
    bool take_plain_list(std::span<Number> values, bool (*is_last)(char)) {
        if (rest().size() / plain_number_room < values.size())
            return false;
        const char* at = at_;
        for (std::size_t index = 0;; ++index) {
            const auto [value, end] = scan_plain<Number>(at);
            if (end == at)
                return false;
            values[index] = static_cast<Number>(value);
            if (index + 1 == values.size()) {
                if (!is_last(*end))
                    return false;
                at_ = end + 1;
                return true;
            }
            if (*end != ' ')
                return false;
            at = end + 1;
        }
    }

    /// Reads the `n {` that opens a list. The count is only a claim, to be compared with what follows.
    std::int64_t open_counted_block();

    /// Reads the `{` that opens a block, and any count before it.
    void open_block();

    /// Whether the block has another child. If not, reads its `}`.
    bool more_in_block();

    /// After a block's `{`: everything up to its `}`, which is read too.
    std::string_view block_body();

    /// Skips the rest of a chunk: its line, with any block or binary payload that it opens.
    void skip_chunk();

    /// After an attribute's `(`: skips to past its `)`.
    void skip_arguments();

    /// Skips the line end before binary data: a CR LF, or else one byte. The data may itself start with white space.
    void skip_line_end();

    /// The line that the scanner has reached, from 1.
    std::uint32_t line();

    [[noreturn]] void fail(const char* code, const std::string& message);
    [[noreturn]] void fail_expecting(std::string_view wanted);

    static constexpr bool is_space(char byte) { return static_cast<unsigned char>(byte) <= ' '; }

private:
    static constexpr bool is_letter(char byte) {
        return (to_lower(byte) >= 'a' && to_lower(byte) <= 'z') || byte == '_';
    }

    template <class Number>
    static auto scan_plain(const char* at) {
        if constexpr (std::is_integral_v<Number>)
            return scan_plain_digits(at);
        else
            return scan_plain_number(at);
    }

    bool at_delimiter() const {
        return at_ == end_ || is_space(*at_) || *at_ == ')' || *at_ == '{' || *at_ == '}' || *at_ == ']';
    }

    [[noreturn]] void fail_not_finite(const char* first);
    [[noreturn]] void fail_in_token(const char* first, std::string_view wanted);
    [[noreturn]] void fail_cut_short();

    /// At a `"`: skips to past the closing one, or to the end of the line if there is none.
    void skip_string();
    /// At a `[`: if `[n]` ends the line, skips it and the n bytes of binary data after it.
    void skip_payload();
    /// After a block's `{`: skips to past its `}`.
    void skip_block();

    const char* start_; ///< Of the whole document, even in a scanner for a range.
    const char* at_;
    const char* end_;
    const char* counted_to_;         ///< Lines are counted only when asked for, and have been up to here.
    std::uint32_t counted_line_ = 1; ///< The line of `counted_to_`.
    std::uint32_t depth_ = 0;        ///< How many blocks are open.
    bool whole_document_ = true;
};

} // namespace meshc::mqo
