// Reading numbers from text. plain_numbers.h has the quick way to read the usual ones.
#pragma once

#include <cstddef>
#include <cstdint>

namespace meshc {

constexpr bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

/// What a scan found, and the first byte after it. If there is no number, `end` is where the scan started.
template <class Number>
struct Scanned {
    Number value;
    const char* end;
};

/// Reads a run of digits as further decimal places of `value`. Too many wrap round, so callers count them.
inline Scanned<std::uint64_t> scan_digits(const char* at, const char* end, std::uint64_t value = 0) {
    for (; at != end && is_digit(*at); ++at)
        value = value * 10 + static_cast<std::uint64_t>(*at - '0');
    return {value, at};
}

/// A whole number of up to 18 digits, perhaps after a minus sign.
inline Scanned<std::int64_t> scan_integer(const char* first, const char* end) {
    constexpr std::ptrdiff_t max_digits = 18;
    const bool negative = first != end && *first == '-';
    const char* const digits = negative ? first + 1 : first;
    const Scanned<std::uint64_t> magnitude = scan_digits(digits, end);
    if (magnitude.end == digits || magnitude.end - digits > max_digits)
        return {0, first};
    const auto value = static_cast<std::int64_t>(magnitude.value);
    return {negative ? -value : value, magnitude.end};
}

/// A decimal number, correctly rounded, whatever the locale. It may have either sign and an exponent. The value is not
/// finite for `inf`, `nan`, Microsoft's `1.#INF`, `1.#IND` and `1.#QNAN`, and a number past the range of a double.
Scanned<double> scan_number(const char* first, const char* end);

} // namespace meshc
