// A large text file is nearly all long lists of numbers. They are converted ahead of the reader, on all threads.
#pragma once

#include "formats/support/array.h"

#include <string_view>

namespace meshc::x {

/// White space, control characters such as a closing Ctrl-Z, and the two separators.
constexpr bool is_separator(char byte) {
    return static_cast<unsigned char>(byte) <= ' ' || byte == ',' || byte == ';';
}

/// A place in the text.
struct Cursor {
    const char* at;
    std::uint32_t line;
};

/// Consecutive numbers, with only separators between them. There is at least one.
struct NumberRun {
    Cursor start{};
    Cursor end{}; ///< Just after the last.
    Array<double> values;
};

/// Converts the numbers from `start`, which is between two tokens, for about `bytes` or until anything else comes. The
/// text goes on to `end`. Each run starts where the one before it ends.
std::vector<NumberRun> read_ahead(Cursor start, const char* end, std::size_t bytes, char line_end);

/// The place just after the run's first `count` numbers.
Cursor cursor_after(const NumberRun& run, std::size_t count, char line_end);

} // namespace meshc::x
