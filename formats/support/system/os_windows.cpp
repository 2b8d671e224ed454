#include "formats/support/system/os.h"

#include "formats/support/system/windows_handle.h"

#include <fcntl.h>
#include <io.h>
#include <shellapi.h>

#include <algorithm>
#include <atomic>
#include <charconv>
#include <thread>

namespace meshc::os {
namespace {

constexpr std::size_t max_utf8_bytes_per_utf16_unit = 3;
constexpr std::size_t max_path_length = 32768; // In UTF-16 units.

std::string to_utf8(std::wstring_view wide) {
    std::string text(max_utf8_bytes_per_utf16_unit * wide.size(), '\0');
    const int length = WideCharToMultiByte(CP_UTF8, 0, wide.data(), static_cast<int>(wide.size()), text.data(),
                                           static_cast<int>(text.size()), nullptr, nullptr);
    text.resize(static_cast<std::size_t>(length));
    return text;
}

/// Of a name such as CP932 or UTF-8; 0 if there is none.
UINT code_page_of(const std::string& encoding) {
    if (_stricmp(encoding.c_str(), "UTF-8") == 0)
        return CP_UTF8;
    constexpr std::string_view prefix = "CP";
    if (_strnicmp(encoding.c_str(), prefix.data(), prefix.size()) != 0)
        return 0;
    const char* const digits = encoding.c_str() + prefix.size();
    const char* const end = encoding.c_str() + encoding.size();
    UINT page = 0;
    if (std::from_chars(digits, end, page).ptr != end)
        return 0;
    return IsValidCodePage(page) ? page : 0;
}

/// A `FILETIME` counts ticks of 100 nanoseconds from the start of 1601.
std::chrono::system_clock::time_point to_system_time(FILETIME time) {
    using Ticks = std::chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;
    constexpr std::chrono::seconds from_1601_to_1970(11'644'473'600);
    const Ticks since_1601((std::int64_t{time.dwHighDateTime} << 32) | time.dwLowDateTime);
    return std::chrono::system_clock::time_point(since_1601 - from_1601_to_1970);
}

/// A name in the same folder that no other thread or process uses.
std::filesystem::path temporary_path_beside(const std::filesystem::path& path) {
    static std::atomic<unsigned> next_serial = 0;
    const unsigned serial = next_serial++;
    const std::string name = ".meshc-" + std::to_string(GetCurrentProcessId()) + "-" + std::to_string(serial) + ".tmp";
    return path.parent_path() / name;
}

void write_new_file(const std::filesystem::path& path, std::string_view contents) {
    const Handle file = own(CreateFileW(path.c_str(), GENERIC_WRITE, 0, nullptr, CREATE_ALWAYS, 0, nullptr));
    if (!transfer_all(file.get(), contents.data(), contents.size(), WriteFile))
        throw_last_error();
}

/// Opens a file without keeping an editor from saving it.
Handle open_shared(const std::filesystem::path& path, DWORD access) {
    constexpr DWORD share_all = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
    return own(CreateFileW(path.c_str(), access, share_all, nullptr, OPEN_EXISTING, 0, nullptr));
}

} // namespace

std::vector<std::string> start_program(int /*argc*/, char** /*argv*/) {
    // The console outlives the program, so it gets its own code page back.
    static const UINT console_page = GetConsoleOutputCP();
    std::atexit([] { SetConsoleOutputCP(console_page); });
    SetConsoleOutputCP(CP_UTF8);
    _setmode(_fileno(stdout), _O_BINARY); // A dump is then the same bytes on every system.

    int count = 0;
    using WideArguments = std::unique_ptr<wchar_t*[], decltype(&LocalFree)>;
    const WideArguments words(CommandLineToArgvW(GetCommandLineW(), &count), LocalFree);
    std::vector<std::string> arguments(static_cast<std::size_t>(count));
    std::transform(words.get(), words.get() + count, arguments.begin(), to_utf8);
    return arguments;
}

unsigned core_count() {
    return std::max(std::thread::hardware_concurrency(), 1U);
}

std::filesystem::path program_path() {
    std::wstring path(max_path_length, L'\0');
    const DWORD length = GetModuleFileNameW(nullptr, path.data(), static_cast<DWORD>(path.size()));
    path.resize(length);
    return path;
}

unsigned terminal_columns() {
    const HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
    DWORD mode = 0;
    if (!GetConsoleMode(output, &mode))
        return 0;
    CONSOLE_SCREEN_BUFFER_INFO screen{};
    if (!GetConsoleScreenBufferInfo(GetStdHandle(STD_ERROR_HANDLE), &screen))
        return 0;
    // A console that cannot interpret escape sequences does not count as a terminal.
    if (!SetConsoleMode(output, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING))
        return 0;
    return static_cast<unsigned>(screen.srWindow.Right - screen.srWindow.Left + 1);
}

void* allocate_pages(std::size_t bytes) {
    return ::operator new(bytes);
}

void free_pages(void* memory, std::size_t /*bytes*/) noexcept {
    ::operator delete(memory);
}

// MinGW's `last_write_time` counts whole seconds, and `GetFileAttributesEx` does not follow links.
std::chrono::system_clock::time_point write_time(const std::filesystem::path& path) {
    try {
        const Handle file = open_shared(path, FILE_READ_ATTRIBUTES);
        FILETIME time{};
        if (!GetFileTime(file.get(), nullptr, nullptr, &time))
            return {};
        return to_system_time(time);
    } catch (const std::system_error&) {
        return {};
    }
}

struct InputFile::Native {
    Handle handle;
};

InputFile::InputFile(const std::filesystem::path& path)
    : native_(std::make_unique<Native>(Native{open_shared(path, GENERIC_READ)})) {}

InputFile::~InputFile() = default;

std::size_t InputFile::read_at(std::uint64_t offset, unsigned char* bytes, std::size_t size) const {
    std::size_t done = 0;
    while (done < size) {
        // On a synchronous handle this only gives the position. A read from the end or past it then fails with
        // ERROR_HANDLE_EOF.
        OVERLAPPED position{};
        position.Offset = static_cast<DWORD>(offset + done);
        position.OffsetHigh = static_cast<DWORD>((offset + done) >> 32);
        const auto wanted = static_cast<DWORD>(std::min(size - done, max_transfer_bytes));
        DWORD count = 0;
        const BOOL succeeded = ReadFile(native_->handle.get(), bytes + done, wanted, &count, &position);
        if (!succeeded && GetLastError() != ERROR_HANDLE_EOF)
            throw_last_error();
        if (!succeeded || count == 0)
            break;
        done += count;
    }
    return done;
}

std::shared_ptr<const char> map_file(const std::filesystem::path& path, std::size_t size) {
    const Handle file = open_shared(path, GENERIC_READ);
    if (size == 0) // An empty file cannot be mapped.
        return std::make_shared<const char>();
    const Handle mapping = own(CreateFileMappingW(file.get(), nullptr, PAGE_READONLY, 0, 0, nullptr));
    const void* const memory = MapViewOfFile(mapping.get(), FILE_MAP_READ, 0, 0, size);
    if (memory == nullptr)
        throw_last_error();
    return {static_cast<const char*>(memory), UnmapViewOfFile};
}

void replace_file(const std::filesystem::path& path, std::string_view contents) {
    const std::filesystem::path temporary = temporary_path_beside(path);
    try {
        write_new_file(temporary, contents);
        if (!MoveFileExW(temporary.c_str(), path.c_str(), MOVEFILE_REPLACE_EXISTING))
            throw_last_error();
    } catch (const std::system_error&) {
        DeleteFileW(temporary.c_str());
        throw;
    }
}

bool knows_encoding(const std::string& encoding) {
    return code_page_of(encoding) != 0;
}

std::optional<std::string> decode_text(std::string_view bytes, const std::string& encoding) {
    if (bytes.empty()) // The conversion would report it as a failure.
        return std::string();
    const int size = static_cast<int>(bytes.size());
    std::wstring wide(bytes.size(), L'\0');
    const int length =
        MultiByteToWideChar(code_page_of(encoding), MB_ERR_INVALID_CHARS, bytes.data(), size, wide.data(), size);
    if (length == 0)
        return std::nullopt;
    wide.resize(static_cast<std::size_t>(length));
    return to_utf8(wide);
}

} // namespace meshc::os
