#include "formats/x/read_ahead.h"

#include "formats/support/find_all.h"
#include "formats/support/plain_numbers.h"
#include "formats/support/system/parallel.h"

#include <algorithm>

namespace meshc::x {
namespace {

constexpr std::ptrdiff_t bytes_per_run = 128 * 1024;

/// Moves a cursor on to a later place.
Cursor moved_to(Cursor cursor, const char* place, char line_end) {
    find_all({cursor.at, place}, line_end, [&](std::size_t /*offset*/) { ++cursor.line; });
    return {place, cursor.line};
}

/// The numbers from `first` up to `end`, where a token ends and a separator follows. Its lines count from 0. The text
/// must go on for `plain_number_room` more bytes.
NumberRun convert_run(const char* first, const char* end, char line_end) {
    Array<double> values;
    values.reserve(static_cast<std::size_t>(end - first) / 4);
    const char* at = first;
    while (at < end) {
        const char* token = at;
        while (is_separator(*token))
            ++token;
        Scanned<double> number = scan_plain_number(token);
        if (!is_separator(*number.end))
            number = scan_number(token, end);
        if (!is_separator(*number.end))
            break;
        values.push_back(number.value);
        at = number.end;
    }
    const Cursor start{first, 0};
    return {.start = start, .end = moved_to(start, at, line_end), .values = std::move(values)};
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
    const char* at = run.start.at;
    for (std::size_t number = 0; number < count; ++number) {
        const char* const token = std::find_if_not(at, run.end.at, is_separator);
        at = std::find_if(token, run.end.at, is_separator);
    }
    return moved_to(run.start, at, line_end);
}

} // namespace meshc::x
