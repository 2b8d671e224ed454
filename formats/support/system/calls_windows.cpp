#include "formats/support/system/windows_calls.h"

#include <array>

namespace meshc::os {
namespace {

constexpr std::size_t max_bytes_per_utf16_unit = 4; // In any code page.

class WindowsCategory final : public std::error_category {
public:
    const char* name() const noexcept override { return "Windows"; }

    std::string message(int code) const override {
        constexpr DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS;
        std::array<wchar_t, 512> buffer{};
        const DWORD length = FormatMessageW(flags, nullptr, static_cast<DWORD>(code), 0, buffer.data(),
                                            static_cast<DWORD>(buffer.size()), nullptr);
        if (length == 0)
            return "Windows error " + std::to_string(code);
        const std::wstring_view text(buffer.data(), length);
        return from_utf16(text.substr(0, text.find_last_not_of(L". \r\n") + 1));
    }
};

} // namespace

std::wstring to_utf16(std::string_view utf8) {
    std::wstring wide(utf8.size(), L'\0');
    const int size = static_cast<int>(utf8.size());
    wide.resize(static_cast<std::size_t>(MultiByteToWideChar(CP_UTF8, 0, utf8.data(), size, wide.data(), size)));
    return wide;
}

std::string from_utf16(std::wstring_view wide, UINT code_page) {
    std::string text(max_bytes_per_utf16_unit * wide.size(), '\0');
    const int length = WideCharToMultiByte(code_page, 0, wide.data(), static_cast<int>(wide.size()), text.data(),
                                           static_cast<int>(text.size()), nullptr, nullptr);
    text.resize(static_cast<std::size_t>(length));
    return text;
}

std::error_code windows_error(DWORD code) {
    static const WindowsCategory category;
    return {static_cast<int>(code), category};
}

std::wstring full_path_name(const std::filesystem::path& path) {
    std::wstring full(GetFullPathNameW(path.c_str(), 0, nullptr, nullptr), L'\0');
    full.resize(GetFullPathNameW(path.c_str(), static_cast<DWORD>(full.size()), full.data(), nullptr));
    return full;
}

std::wstring extended_path(const std::filesystem::path& path) {
    std::wstring full = full_path_name(path);
    if (full.empty() || full.starts_with(LR"(\\?\)") || full.starts_with(LR"(\\.\)"))
        return full;
    if (full.starts_with(LR"(\\)"))
        return LR"(\\?\UNC\)" + full.substr(2);
    return LR"(\\?\)" + full;
}

Pipe make_pipe() {
    HANDLE reader = nullptr;
    HANDLE writer = nullptr;
    if (!CreatePipe(&reader, &writer, nullptr, 0))
        throw_last_error();
    return {own(reader), own(writer)};
}

void limit_job(HANDLE job, DWORD flags, SIZE_T memory) {
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags = flags;
    limits.ProcessMemoryLimit = memory;
    SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

ChildProcess start_child(const std::filesystem::path& program, std::wstring command_line, HANDLE output) {
    Handle job = own(CreateJobObjectW(nullptr, nullptr));
    limit_job(job.get(), JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE);

    STARTUPINFOW startup{};
    startup.cb = sizeof startup;
    if (output != nullptr) {
        SetHandleInformation(output, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
        startup.dwFlags = STARTF_USESTDHANDLES;
        startup.hStdOutput = output;
        startup.hStdError = output;
    }
    // It is suspended until it is in the job, so that its own children are in the job too.
    constexpr DWORD flags = CREATE_SUSPENDED | CREATE_NEW_PROCESS_GROUP;
    constexpr BOOL inherit_handles = TRUE;
    PROCESS_INFORMATION started{};
    if (!CreateProcessW(program.c_str(), command_line.data(), nullptr, nullptr, inherit_handles, flags, nullptr,
                        nullptr, &startup, &started))
        throw_last_error();
    const Handle thread = own(started.hThread);
    AssignProcessToJobObject(job.get(), started.hProcess);
    ResumeThread(thread.get());
    return {std::move(job), own(started.hProcess)};
}

} // namespace meshc::os
