// What the files for Windows share: text, errors, handles and child processes.
#pragma once

#include <windows.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <system_error>

namespace meshc::os {

/// These two replace what cannot be converted.
std::wstring to_utf16(std::string_view utf8);
std::string from_utf16(std::wstring_view wide, UINT code_page = CP_UTF8);

/// Its message is UTF-8, where that of `std::system_category` is in the system's code page.
std::error_code windows_error(DWORD code);

[[noreturn]] inline void throw_last_error() {
    throw std::system_error(windows_error(GetLastError()));
}

/// Absolute, with backslashes, and without `.` or `..`. Empty for an empty path.
std::wstring full_path_name(const std::filesystem::path& path);

/// The same after `\\?\`, which lifts the limit of 260 characters however Windows is set up.
std::wstring extended_path(const std::filesystem::path& path);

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

struct Pipe {
    Handle reader;
    Handle writer;
};

/// Throws std::system_error.
Pipe make_pipe();

/// Replaces a job's limits. `memory` is in bytes, for JOB_OBJECT_LIMIT_PROCESS_MEMORY.
void limit_job(HANDLE job, DWORD flags, SIZE_T memory = 0);

/// A process that ends, with all that it has started, when this object or this process does.
struct ChildProcess {
    Handle job;
    Handle process;
};

/// The child gets the handles that are marked for inheritance, and writes its two streams to `output` unless that is
/// null. It does not see Ctrl-C. Throws std::system_error.
ChildProcess start_child(const std::filesystem::path& program, std::wstring command_line, HANDLE output = nullptr);

} // namespace meshc::os
