#include "formats/support/numbers.h"

#include "formats/support/plain_numbers.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <string_view>

namespace meshc {
namespace {

const char* after_padding(const char* at, const char* end) {
    const std::string_view rest(at, end);
    return at + std::min(rest.find_first_not_of("0123456789eE+"), rest.size());
}

Scanned<double> scan_general_number(const char* first, const char* end) {
    const bool has_plus = first != end && *first == '+'; // std::from_chars does not accept it.
    double value = 0;
    const auto [after, error] = std::from_chars(has_plus ? first + 1 : first, end, value);
    if (error == std::errc::invalid_argument)
        return {0, first};
    if (error == std::errc::result_out_of_range)
        return {std::numeric_limits<double>::infinity(), after};

    // Old Microsoft libraries print these after "1.", and may add zeros and an exponent.
    for (const std::string_view suffix : {"#INF", "#IND", "#QNAN", "#SNAN"})
        if (std::string_view(after, end).starts_with(suffix))
            return {std::numeric_limits<double>::quiet_NaN(), after_padding(after + suffix.size(), end)};
    return {value, after};
}

bool continues_number(char byte) {
    return is_digit(byte) || byte == 'e' || byte == 'E' || byte == '#';
}

} // namespace

Scanned<double> scan_number(const char* first, const char* end) {
    // A short text is padded, so that it too can take the quick way.
    std::array<char, plain_number_room> padded{};
    const char* start = first;
    if (end - first < plain_number_room) {
        std::copy(first, end, padded.begin());
        start = padded.data();
    }
    const Scanned<double> plain = scan_plain_number(start);
    if (plain.end == start || continues_number(*plain.end))
        return scan_general_number(first, end);
    return {plain.value, first + (plain.end - start)};
}

} // namespace meshc
