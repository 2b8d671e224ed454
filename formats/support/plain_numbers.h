// Nearly every number in a model is plain: a few digits, perhaps with a minus sign and a point. These functions read
// only those, and leave the rest to numbers.h.
//
// They branch on each length, and do not compute it with vector instructions. A file's numbers mostly have the same few
// lengths, so the processor predicts where the next starts and works on several at once. That is the quicker way.
#pragma once

#include "formats/support/numbers.h"

#include <array>
#include <bit>
#include <cstring>

namespace meshc {

/// How many bytes these functions may look at. They do not check for the end of the text.
inline constexpr std::ptrdiff_t plain_number_room = 24;

/// Reads up to `max_digits` digits as further decimal places of `value`.
template <int max_digits>
Scanned<std::int64_t> scan_few_digits(const char* at, std::int64_t value) {
    for (int count = 0; count < max_digits; ++count) { // A fixed count, so that it is unrolled.
        const unsigned digit = static_cast<unsigned char>(at[count]) - unsigned{'0'};
        if (digit > 9)
            return {value, at + count};
        value = value * 10 + digit;
    }
    return {value, at + max_digits};
}

/// Reads up to 9 digits as further decimal places of `value`. It converts the first four at once, as the bytes of one
/// integer. A longer run is left unfinished, so check what follows.
inline Scanned<std::int64_t> scan_plain_digits(const char* at, std::int64_t value = 0) {
    static_assert(std::endian::native == std::endian::little, "the first digit must be the lowest byte");
    std::uint32_t bytes = 0;
    std::memcpy(&bytes, at, sizeof bytes);
    const std::uint32_t digits = bytes ^ 0x30303030; // Each digit becomes its value.
    const std::uint32_t over_nine = ((digits + 0x76767676) | digits) & 0x80808080;
    if (over_nine != 0)
        return scan_few_digits<3>(at, value);
    const std::uint32_t pairs = (digits * 10 + (digits >> 8)) & 0x00FF00FF;
    const std::uint32_t four = (pairs * 100 + (pairs >> 16)) & 0xFFFF;
    return scan_few_digits<5>(at + 4, value * 10000 + four);
}

/// From 1 to 9 digits, then perhaps a point and up to 9 more, correctly rounded. `end` is `first` for any other start,
/// or for more than 15 digits in all. A longer number, or one with an exponent, is left unfinished, so check that a
/// separator follows.
inline Scanned<double> scan_plain_number(const char* first) {
    constexpr std::ptrdiff_t max_exact_digits = 15; // In a double.
    static constexpr std::array<double, 10> divisors = {1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9};
    const bool negative = *first == '-';
    const char* const digits = first + (negative ? 1 : 0);
    Scanned<std::int64_t> mantissa = scan_few_digits<9>(digits, 0);
    if (mantissa.end == digits)
        return {0, first};
    auto value = static_cast<double>(mantissa.value);
    if (*mantissa.end == '.') {
        const char* const fraction = mantissa.end + 1;
        mantissa = scan_plain_digits(fraction, mantissa.value);
        if (mantissa.end - digits > max_exact_digits + 1)
            return {0, first};
        // Both are exact in a double, so the quotient is correctly rounded.
        value = static_cast<double>(mantissa.value) / divisors[static_cast<std::size_t>(mantissa.end - fraction)];
    }
    return {negative ? -value : value, mantissa.end};
}

} // namespace meshc
