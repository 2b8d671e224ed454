#include "formats/support/numbers.h"
#include "formats/support/system/os.h"
#include "formats/support/text.h"
#include "formats/x/read_ahead.h"
#include "formats/x/scanner.h"

#include <algorithm>

namespace meshc::x {
namespace {

/// Once a list has gone on for this many bytes, it is read ahead by half as many as it has had, up to the maximum. So
/// what is converted in vain, past its end, is in proportion to the list.
constexpr std::size_t min_list_to_read_ahead = 512 * 1024;
constexpr std::size_t max_read_ahead = 4 * 1024 * 1024;

bool is_brace(char byte) {
    return byte == '{' || byte == '}';
}

class TextScanner final : public Scanner {
public:
    TextScanner(std::string_view body, std::string encoding)
        : at_(body.data()), end_(at_ + body.size()), encoding_(std::move(encoding)),
          line_end_(body.find('\n') == std::string_view::npos ? '\r' : '\n') {}

    std::uint32_t line() const override { return runs_.empty() ? token_line_ : cursor_in_run().line; }

private:
    double read_number() override {
        if (start_next_run())
            return number();
        skip_to_token();
        const auto [value, after] = scan_number(at_, end_);
        const bool is_whole_token = after == end_ || is_separator(*after) || *after == '}' || starts_comment(after);
        if (after == at_ || !is_whole_token)
            fail_in_number();
        at_ = after;
        return value;
    }

    /// Makes the numbers of another run ready, if there is one or the list is long enough to read ahead.
    bool start_next_run() {
        if (run_ + 1 < runs_.size()) {
            ++run_;
        } else {
            leave_runs();
            const auto list_size = static_cast<std::size_t>(at_ - list_start_);
            if (list_size < min_list_to_read_ahead)
                return false;
            runs_ = read_ahead({at_, line_}, end_, std::min(list_size / 2, max_read_ahead), line_end_);
            if (runs_.empty()) {
                list_start_ = at_;
                return false;
            }
        }
        set_ready_numbers(runs_[run_].values);
        return true;
    }

    Cursor cursor_in_run() const {
        const NumberRun& run = runs_[run_];
        return cursor_after(run, run.values.size() - ready_numbers().size(), line_end_);
    }

    /// Moves to just after the last number that was taken, and forgets the others that were read ahead.
    void leave_runs() {
        if (runs_.empty())
            return;
        const Cursor cursor = cursor_in_run();
        at_ = cursor.at;
        line_ = cursor.line;
        token_line_ = cursor.line;
        set_ready_numbers({});
        runs_.clear();
        run_ = 0;
    }

    Token next_token() override {
        leave_runs();
        skip_to_token();
        list_start_ = at_;
        if (at_ == end_)
            return {Token::Kind::end};
        if (*at_ == '"')
            return {Token::Kind::string, quoted()};
        if (!is_brace(*at_))
            return {Token::Kind::word, word()};
        const std::string_view brace(at_, 1);
        ++at_;
        return {brace == "{" ? Token::Kind::open_brace : Token::Kind::close_brace, brace};
    }

    /// Each needs a digit, and all but the last a separator.
    std::uint64_t max_numbers_left() const override {
        const char* const at = runs_.empty() ? at_ : cursor_in_run().at;
        return static_cast<std::uint64_t>(end_ - at + 1) / 2;
    }

    std::string place() const override { return ""; }

    [[noreturn]] void fail_in_number() {
        const Token found = next_token();
        if (at_ == end_ && found.kind == Token::Kind::word)
            fail_cut_short();
        fail_expecting("a number", found);
    }

    bool starts_comment(const char* at) const { return *at == '#' || std::string_view(at, end_).starts_with("//"); }

    /// Skips separators, comments and GUIDs. The end of the file counts as being on the last token's line.
    void skip_to_token() {
        while (at_ != end_) {
            if (is_separator(*at_)) {
                line_ += *at_ == line_end_ ? 1 : 0;
                ++at_;
            } else if (starts_comment(at_)) {
                at_ = std::find_if(at_, end_, is_line_end);
                list_start_ = at_;
            } else if (*at_ == '<') {
                skip_guid();
                list_start_ = at_;
            } else {
                token_line_ = line_;
                return;
            }
        }
    }

    void skip_guid() {
        at_ = std::find_if(at_, end_, [](char byte) { return byte == '>' || is_line_end(byte); });
        if (at_ != end_ && *at_ == '>')
            ++at_;
    }

    std::string_view quoted() {
        const char* const first = at_ + 1;
        at_ = std::find_if(first, end_, [](char byte) { return byte == '"' || is_line_end(byte); });
        if (at_ == end_)
            fail_cut_short();
        if (*at_ != '"')
            fail("x-syntax", "a string has no closing quote");
        const std::string_view text(first, at_);
        ++at_;
        return text;
    }

    std::string_view word() {
        const char* const first = at_;
        while (at_ != end_ && !is_separator(*at_) && *at_ != '"' && *at_ != '<') {
            if (is_brace(*at_) && !completes_character(first))
                break;
            ++at_;
        }
        return {first, at_};
    }

    /// In CP932 and its like, a character's second byte may be that of a brace. Says whether the one here is.
    bool completes_character(const char* word_start) const {
        constexpr std::ptrdiff_t max_name_size = 256;
        const bool follows_high_byte = static_cast<unsigned char>(at_[-1]) >= 0x80;
        if (!follows_high_byte || at_ - word_start > max_name_size)
            return false;
        const std::optional<std::string> text = os::decode_text({word_start, at_ + 1}, encoding_);
        return text && !text->ends_with(*at_);
    }

    const char* at_;
    const char* end_;
    std::string encoding_;
    char line_end_;
    std::uint32_t line_ = 1;
    std::uint32_t token_line_ = 1;

    const char* list_start_ = at_; ///< Only numbers and separators have come since.
    /// What was read ahead. While there are any, `at_` and the lines stay where the first starts.
    std::vector<NumberRun> runs_;
    std::size_t run_ = 0; ///< The one whose numbers are ready.
};

} // namespace

std::unique_ptr<Scanner> make_text_scanner(std::string_view body, const std::string& encoding) {
    return std::make_unique<TextScanner>(body, encoding);
}

} // namespace meshc::x
