#include "formats/x/read_ahead.h"

#include "formats/support/plain_numbers.h"
#include "formats/support/system/parallel.h"

#include <algorithm>

namespace meshc::x {
namespace {

constexpr std::ptrdiff_t bytes_per_run = 128 * 1024;

/// Moves past the separators that come before `end`.
Cursor after_separators(Cursor cursor, const char* end, char line_end) {
    for (; cursor.at < end && is_separator(*cursor.at); ++cursor.at)
        cursor.line += *cursor.at == line_end ? 1 : 0;
    return cursor;
}

/// The numbers from `first` up to `end`, where a separator follows a token. Its lines count from 0. The text must go
/// on for `plain_number_room` more bytes.
NumberRun convert_run(const char* first, const char* end, char line_end) {
    NumberRun run{.start = {first, 0}, .end = {first, 0}, .values = {}};
    run.values.reserve(static_cast<std::size_t>(end - first) / 4);
    Cursor cursor = run.start;
    while (cursor.at < end) {
        const Cursor token = after_separators(cursor, end, line_end);
        Scanned<double> number = scan_plain_number(token.at);
        if (!is_separator(*number.end))
            number = scan_number(token.at, end);
        if (number.end == token.at || !is_separator(*number.end))
            break;
        run.values.push_back(number.value);
        cursor = {number.end, token.line};
    }
    run.end = cursor;
    return run;
}

/// Places about `bytes_per_run` apart, from `first` to at most `last`. All but the first are just after a token.
std::vector<const char*> find_run_bounds(const char* first, const char* last) {
    const auto ends_token = [](char byte, char next) { return !is_separator(byte) && is_separator(next); };
    std::vector<const char*> bounds{first};
    while (last - bounds.back() > bytes_per_run) {
        const char* const token_end = std::adjacent_find(bounds.back() + bytes_per_run, last, ends_token);
        if (token_end == last)
            break;
        bounds.push_back(token_end + 1);
    }
    return bounds;
}

} // namespace

std::vector<NumberRun> read_ahead(Cursor start, const char* end, std::size_t bytes, char line_end) {
    const std::ptrdiff_t available = std::max<std::ptrdiff_t>(end - start.at - plain_number_room, 0);
    const char* const last = start.at + std::min(static_cast<std::ptrdiff_t>(bytes), available);
    const std::vector<const char*> bounds = find_run_bounds(start.at, last);
    std::vector<NumberRun> converted(bounds.size() - 1);
    parallel_tasks(converted.size(),
                   [&](Index run) { converted[run] = convert_run(bounds[run], bounds[run + 1], line_end); });

    // After a run that stopped early, the others may be parts of a comment or of another object.
    std::vector<NumberRun> runs;
    Cursor cursor = start;
    for (NumberRun& run : converted) {
        if (run.start.at != cursor.at || run.values.empty())
            break;
        run.start.line = cursor.line;
        run.end.line += cursor.line;
        cursor = run.end;
        runs.push_back(std::move(run));
    }
    return runs;
}

Cursor cursor_after(const NumberRun& run, std::size_t count, char line_end) {
    if (count == run.values.size())
        return run.end;
    Cursor cursor = run.start;
    for (std::size_t number = 0; number < count; ++number) {
        cursor = after_separators(cursor, run.end.at, line_end);
        cursor.at = std::find_if(cursor.at, run.end.at, is_separator);
    }
    return cursor;
}

} // namespace meshc::x
