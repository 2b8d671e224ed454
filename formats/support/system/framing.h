// Messages between a process and its workers: a size, then that many bytes.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace meshc::os {

inline std::string framed(std::string_view message) {
    const auto size = static_cast<std::uint32_t>(message.size());
    return std::string(reinterpret_cast<const char*>(&size), sizeof size).append(message);
}

/// `read(bytes, size)` fills all the bytes, or says that the other end has closed.
template <class Read>
std::optional<std::string> read_framed(const Read& read) {
    std::uint32_t size = 0;
    if (!read(reinterpret_cast<char*>(&size), sizeof size))
        return std::nullopt;
    std::string message(size, '\0');
    return read(message.data(), size) ? std::optional(std::move(message)) : std::nullopt;
}

} // namespace meshc::os
