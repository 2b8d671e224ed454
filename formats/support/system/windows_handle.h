#pragma once

#include <windows.h>

#include <algorithm>
#include <memory>
#include <system_error>

namespace meshc::os {

[[noreturn]] inline void throw_last_error() {
    throw std::system_error(static_cast<int>(GetLastError()), std::system_category());
}

using Handle = std::unique_ptr<void, decltype(&CloseHandle)>;

/// Takes ownership of the handle that a call has just returned, or throws the reason that the call failed.
inline Handle own(HANDLE handle) {
    if (handle == nullptr || handle == INVALID_HANDLE_VALUE) // NOLINT(performance-no-int-to-ptr): the system's macro
        throw_last_error();
    return {handle, CloseHandle};
}

/// For one `ReadFile` or `WriteFile`, which count in 32 bits.
inline constexpr std::size_t max_transfer_bytes = std::size_t{16} << 20;

/// Repeats a `ReadFile` or a `WriteFile` until all the bytes have gone through. False if they cannot.
template <class Byte, class Call>
bool transfer_all(HANDLE handle, Byte* bytes, std::size_t size, const Call& call) {
    std::size_t done = 0;
    while (done < size) {
        const auto wanted = static_cast<DWORD>(std::min(size - done, max_transfer_bytes));
        DWORD count = 0;
        const BOOL succeeded = call(handle, bytes + done, wanted, &count, nullptr);
        if (!succeeded || count == 0)
            return false;
        done += count;
    }
    return true;
}

} // namespace meshc::os
