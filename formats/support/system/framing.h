// Messages between a process and its workers: a size, then that many bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace meshc::os {

inline std::string framed(std::string_view message) {
    const auto size = static_cast<std::uint32_t>(message.size());
    std::string bytes(reinterpret_cast<const char*>(&size), sizeof size);
    bytes += message;
    return bytes;
}

/// `read(bytes, size)` fills all the bytes, or returns false if the other end has closed.
template <class Read>
std::optional<std::string> read_framed(const Read& read) {
    std::uint32_t size = 0;
    if (!read(reinterpret_cast<char*>(&size), sizeof size))
        return std::nullopt;
    std::string message(size, '\0');
    if (!read(message.data(), size))
        return std::nullopt;
    return message;
}

} // namespace meshc::os
