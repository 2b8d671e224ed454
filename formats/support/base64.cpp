#include "formats/support/base64.h"

#include <array>

namespace meshc {
namespace {

constexpr unsigned char not_a_digit = 0xFF;

/// By character.
constexpr std::array<unsigned char, 256> make_base64_values() {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::array<unsigned char, 256> values{};
    values.fill(not_a_digit);
    for (std::size_t digit = 0; digit < digits.size(); ++digit)
        values[static_cast<unsigned char>(digits[digit])] = static_cast<unsigned char>(digit);
    // The alphabet for URLs.
    values['-'] = values['+'];
    values['_'] = values['/'];
    return values;
}

} // namespace

std::optional<Bytes> decode_base64(std::string_view text) {
    static constexpr std::array<unsigned char, 256> values = make_base64_values();
    constexpr std::string_view skipped = "= \t\r\n";
    constexpr unsigned bits_per_digit = 6;
    constexpr unsigned bits_per_byte = 8;

    Bytes bytes(text.size() * bits_per_digit / bits_per_byte);
    std::size_t size = 0;
    std::uint32_t bits = 0;
    unsigned pending_bits = 0; // How many of the lowest `bits` are not yet in a byte.
    for (const char digit : text) {
        const unsigned char value = values[static_cast<unsigned char>(digit)];
        if (value == not_a_digit) {
            if (skipped.find(digit) == std::string_view::npos)
                return std::nullopt;
            continue;
        }
        bits = (bits << bits_per_digit) | value;
        pending_bits += bits_per_digit;
        if (pending_bits >= bits_per_byte) {
            pending_bits -= bits_per_byte;
            bytes[size] = static_cast<unsigned char>(bits >> pending_bits);
            ++size;
        }
    }
    bytes.resize(size);
    return bytes;
}

} // namespace meshc
