#include "formats/mqo/scanner.h"

#include "formats/support/assert.h"
#include "formats/support/diagnostics.h"
#include "formats/support/find_all.h"
#include "formats/support/system/parallel.h"

#include <algorithm>

namespace meshc::mqo {
namespace {

/// The most bytes of a bad token that a message quotes.
constexpr std::size_t max_quoted_number_size = 40;
constexpr std::size_t max_quoted_token_size = 32;

bool ends_string(char byte) {
    return byte == '"' || is_line_end(byte);
}

/// The offset of the first `}` or `"`, or `npos`. It may be very far away, so ever larger stretches are searched in
/// parallel.
std::size_t find_brace_or_quote(std::string_view text) {
    constexpr std::size_t bytes_per_task = 256 * 1024;
    constexpr std::size_t max_tasks = 64;
    const auto search_from = [text](std::size_t start) {
        const std::string_view stretch = text.substr(0, start + bytes_per_task);
        const std::size_t brace = stretch.find('}', start);
        return std::min(brace, stretch.substr(0, brace).find('"', start));
    };

    std::size_t found = search_from(0);
    std::size_t start = bytes_per_task;
    while (found == std::string_view::npos && start < text.size()) {
        std::vector<std::size_t> results(std::min(start / bytes_per_task, max_tasks));
        parallel_tasks(results.size(), [&](Index task) { results[task] = search_from(start + task * bytes_per_task); });
        found = *std::min_element(results.begin(), results.end());
        start += results.size() * bytes_per_task;
    }
    return found;
}

} // namespace

Scanner Scanner::within(std::string_view range) const {
    Scanner inner = *this;
    inner.at_ = range.data();
    inner.end_ = range.data() + range.size();
    inner.whole_document_ = false;
    return inner;
}

std::string_view Scanner::peek_line() const {
    const char* const line_end = std::find_if(at_, end_, is_line_end);
    return {at_, line_end};
}

std::string_view Scanner::quoted() {
    expect('"');
    const char* const first = at_;
    at_ = std::find_if(at_, end_, ends_string);
    if (at_ == end_ || *at_ != '"')
        fail_expecting("a closing quote");
    const std::string_view text(first, at_);
    ++at_;
    return text;
}

double Scanner::exact_number() {
    more();
    const char* const first = at_;
    const auto [value, end] = scan_number(first, end_);
    at_ = end;
    if (!limits::is_in_range(value))
        fail_not_finite(first);
    if (end == first || !at_delimiter())
        fail_in_token(first, "a number");
    return value;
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
    ++depth_;
    if (depth_ > limits::chunk_depth)
        fail("too-deep", "chunks are nested past the limit of 64 deep");
}

bool Scanner::more_in_block() {
    MESHC_ASSERT(depth_ > 0);
    if (!more())
        fail_cut_short();
    if (!take('}'))
        return true;
    --depth_;
    return false;
}

std::string_view Scanner::block_body() {
    MESHC_ASSERT(depth_ > 0);
    const char* const first = at_;
    // Lists of numbers can be huge, so they are not tokenised here. They end at the first brace unless a string hides
    // it.
    const std::size_t brace = find_brace_or_quote(rest());
    if (brace != std::string_view::npos && rest()[brace] == '}') {
        advance(brace + 1);
        --depth_;
    } else {
        skip_block();
    }
    const char* const closing_brace = at_ - 1;
    return {first, closing_brace};
}

void Scanner::skip_line_end() {
    if (rest().starts_with("\r\n"))
        advance(2);
    else if (at_ != end_)
        advance(1);
}

void Scanner::skip_string() {
    MESHC_ASSERT(rest().starts_with('"'));
    at_ = std::find_if(at_ + 1, end_, ends_string);
    if (at_ != end_ && *at_ == '"')
        ++at_;
}

void Scanner::skip_payload() {
    MESHC_ASSERT(rest().starts_with('['));
    ++at_;
    const char* const first = at_;
    const auto [size, end] = scan_digits(first, end_);
    at_ = end;
    if (at_ == first || !rest().starts_with(']'))
        return;
    ++at_;
    if (more_on_line())
        return;
    skip_line_end();
    if (size > rest().size())
        fail("mqo-truncated", fmt::format("a chunk declares {} bytes of data, but the file ends before that", size));
    advance(static_cast<std::size_t>(size));
}

void Scanner::skip_block() {
    MESHC_ASSERT(depth_ > 0);
    const std::uint32_t outer_depth = depth_ - 1;
    while (depth_ > outer_depth) {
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
        const bool at_payload_size = *at_ == '[' && at_ + 1 != end_ && is_digit(at_[1]);
        if (at_payload_size)
            skip_payload();
        else if (*at_ == '"')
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
    std::size_t open_parentheses = 1;
    while (open_parentheses > 0) {
        if (!more_on_line())
            fail_expecting("')'");
        if (*at_ == '"') {
            skip_string();
            continue;
        }
        if (*at_ == '(')
            ++open_parentheses;
        else if (*at_ == ')')
            --open_parentheses;
        ++at_;
    }
}

std::uint32_t Scanner::line() {
    if (at_ < counted_to_) {
        counted_to_ = start_;
        counted_line_ = 1;
    }
    const bool has_line_feeds = std::find(start_, at_, '\n') != at_;
    const char line_end = has_line_feeds ? '\n' : '\r';
    find_all({counted_to_, at_}, line_end, [&](std::size_t /*offset*/) { ++counted_line_; });
    counted_to_ = at_;
    return counted_line_;
}

void Scanner::fail(const char* code, const std::string& message) {
    throw Error(code, message, line());
}

void Scanner::fail_cut_short() {
    // Report the last line that has text on it.
    while (at_ != start_ && is_space(at_[-1]))
        --at_;
    fail("mqo-truncated", "the file ends in the middle of a chunk; it was cut short, so save or copy it again");
}

void Scanner::fail_not_finite(const char* first) {
    at_ = first;
    const std::string_view token = split(peek_line().substr(0, max_quoted_number_size), " \t)")[0];
    fail("not-finite", fmt::format("'{}' is not a finite number within 1e18 of zero; correct it in the model", token));
}

void Scanner::fail_in_token(const char* first, std::string_view wanted) {
    at_ = first;
    fail_expecting(wanted);
}

void Scanner::fail_expecting(std::string_view wanted) {
    if (whole_document_ && trim(rest()).empty())
        fail_cut_short();
    const std::vector<std::string_view> words = split(peek_line().substr(0, max_quoted_token_size), " \t");
    const std::string found = words.empty() ? "the end of the line" : fmt::format("'{}'", words[0]);
    fail("mqo-syntax", fmt::format("expected {}, but found {}", wanted, found));
}

} // namespace meshc::mqo
