#include "formats/mqo/scanner.h"

#include "formats/support/diagnostics.h"
#include "formats/support/limits.h"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace meshc::mqo {

Scanner Scanner::within(std::string_view stretch) const {
    Scanner inner = *this;
    inner.at_ = stretch.data();
    inner.end_ = stretch.data() + stretch.size();
    inner.whole_document_ = false;
    return inner;
}

std::string_view Scanner::peek_line() const {
    return {at_, static_cast<std::size_t>(std::find_if(at_, end_, is_line_end) - at_)};
}

std::string_view Scanner::quoted() {
    expect('"');
    const char* const first = at_;
    while (at_ != end_ && *at_ != '"' && !is_line_end(*at_))
        ++at_;
    if (at_ == end_ || *at_ != '"')
        fail_expecting("a closing quote");
    return {first, static_cast<std::size_t>(at_++ - first)};
}

float Scanner::unusual_number(const char* first) {
    double value = 0;
    const auto [end, fault] = std::from_chars(first != end_ && *first == '+' ? first + 1 : first, end_, value);
    at_ = end;
    // Old Microsoft libraries print infinity as 1.#INF and not-a-number as 1.#IND or 1.#QNAN.
    if (fault == std::errc::result_out_of_range || !(std::abs(value) <= limits::coordinate) ||
        rest().starts_with('#')) {
        at_ = first;
        fail("not-finite", fmt::format("'{}' is not a finite number within 1e18 of zero; correct it in the model",
                                       split(peek_line().substr(0, 40), " \t)")[0]));
    }
    if (fault != std::errc{} || !at_delimiter())
        fail_in_token(first, "a number");
    return static_cast<float>(value);
}

std::int64_t Scanner::open_counted_block() {
    const std::int64_t count = integer();
    open_block();
    return count;
}

void Scanner::open_block() {
    if (next_is_digit())
        integer();
    expect('{');
    if (++depth_ > limits::chunk_depth)
        fail("too-deep", "chunks are nested past the limit of 64 deep");
}

bool Scanner::more_in_block() {
    if (!more())
        fail_cut_short();
    if (!take('}'))
        return true;
    --depth_;
    return false;
}

std::string_view Scanner::block_body() {
    const std::string_view after = rest();
    const std::string_view plain = after.substr(0, after.find('}'));
    // Lists of numbers can be huge, and end at the first brace unless a string hides it.
    if (plain.size() < after.size() && plain.find('"') == std::string_view::npos) {
        advance(plain.size() + 1);
        --depth_;
    } else {
        skip_block();
    }
    return after.substr(0, after.size() - rest().size() - 1);
}

void Scanner::skip_string() {
    at_ = std::find_if(at_ + 1, end_, [](char byte) { return byte == '"' || is_line_end(byte); });
    at_ += at_ != end_ && *at_ == '"' ? 1 : 0;
}

void Scanner::skip_payload() {
    const char* const first = ++at_;
    const std::uint64_t size = digits(0);
    if (at_ == first || !rest().starts_with(']'))
        return;
    ++at_;
    if (more_on_line())
        return;
    advance(rest().starts_with("\r\n") ? 2 : rest().empty() ? 0 : 1);
    if (size > rest().size())
        fail("mqo-truncated", fmt::format("a chunk declares {} bytes of data, but the file ends before that", size));
    advance(static_cast<std::size_t>(size));
}

void Scanner::skip_block() {
    for (const std::uint32_t depth = depth_; depth_ >= depth;) {
        if (!more_in_block())
            continue;
        if (*at_ == '{')
            open_block();
        else if (*at_ == '"')
            skip_string();
        else if (*at_ == '[')
            skip_payload();
        else
            ++at_;
    }
}

void Scanner::skip_chunk() {
    while (more_on_line() && *at_ != '}' && *at_ != '{') {
        if (*at_ == '[' && std::find_if_not(at_ + 1, end_, is_digit) != at_ + 1) {
            skip_payload();
            continue;
        }
        if (*at_ == '"')
            skip_string();
        else
            ++at_;
    }
    if (next_is('{')) {
        open_block();
        skip_block();
    }
}

void Scanner::skip_arguments() {
    for (std::size_t depth = 1; depth > 0;) {
        if (!more_on_line())
            fail_expecting("')'");
        if (*at_ == '"') {
            skip_string();
            continue;
        }
        depth += *at_ == '(' ? 1 : 0;
        depth -= *at_ == ')' ? 1 : 0;
        ++at_;
    }
}

std::uint32_t Scanner::line() {
    if (at_ < counted_to_) {
        counted_to_ = start_;
        counted_line_ = 1;
    }
    const char line_end = std::find(start_, at_, '\n') != at_ ? '\n' : '\r';
    counted_line_ += static_cast<std::uint32_t>(std::count(counted_to_, at_, line_end));
    counted_to_ = at_;
    return counted_line_;
}

void Scanner::fail(const char* code, const std::string& message) {
    throw Error(code, message, line());
}

void Scanner::fail_cut_short() {
    while (at_ != start_ && is_space(at_[-1]))
        --at_;
    fail("mqo-truncated", "the file ends in the middle of a chunk; it was cut short, so save or copy it again");
}

void Scanner::fail_in_token(const char* first, std::string_view wanted) {
    at_ = first;
    fail_expecting(wanted);
}

void Scanner::fail_expecting(std::string_view wanted) {
    if (whole_document_ && trim(rest()).empty())
        fail_cut_short();
    const std::vector<std::string_view> words = split(peek_line().substr(0, 32), " \t");
    const std::string found = words.empty() ? "the end of the line" : fmt::format("'{}'", words[0]);
    fail("mqo-syntax", fmt::format("expected {}, but found {}", wanted, found));
}

} // namespace meshc::mqo
