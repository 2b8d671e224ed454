#include "formats/support/system/os.h"

#include "formats/support/system/windows_calls.h"

#include <shellapi.h>

#include <algorithm>
#include <charconv>
#include <thread>

namespace meshc::os {
namespace {

constexpr std::size_t max_path_length = 32768; // In UTF-16 units.

/// Visual Studio's `"$(OutDir)"` and PowerShell's completion give `"folder\"`, in which Windows takes the backslash to
/// escape the quote. This doubles such a backslash: one before a quote that would end the word, unless the word has
/// an escaped quote already.
std::wstring with_folder_quotes_closed(std::wstring_view command_line) {
    std::wstring result;
    bool is_quoted = false;
    bool has_escaped_quote = false;
    std::size_t backslashes = 0;
    for (std::size_t at = 0; at < command_line.size(); ++at) {
        const wchar_t letter = command_line[at];
        if (letter == L'"') {
            const bool ends_word = at + 1 == command_line.size() || command_line[at + 1] == L' ';
            const bool is_escaped = backslashes % 2 == 1;
            const bool ends_folder = is_escaped && is_quoted && ends_word && !has_escaped_quote;
            if (ends_folder)
                result += L'\\';
            has_escaped_quote = is_escaped && !ends_folder;
            if (!has_escaped_quote)
                is_quoted = !is_quoted;
        }
        backslashes = letter == L'\\' ? backslashes + 1 : 0;
        result += letter;
    }
    return result;
}

bool is_named(const std::string& encoding, const char* name) {
    return _stricmp(encoding.c_str(), name) == 0;
}

bool is_utf16(const std::string& encoding) {
    return is_named(encoding, "UTF-16LE") || is_named(encoding, "UTF-16BE");
}

/// Of a name such as CP932 or UTF-8; 0 if there is none.
UINT code_page_of(const std::string& encoding) {
    if (is_named(encoding, "UTF-8"))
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

std::optional<std::string> decode_utf16(std::string_view bytes, bool is_big_endian) {
    if (bytes.size() % 2 != 0)
        return std::nullopt;
    std::wstring wide;
    for (std::size_t at = 0; at < bytes.size(); at += 2) {
        const auto high = static_cast<unsigned char>(bytes[is_big_endian ? at : at + 1]);
        const auto low = static_cast<unsigned char>(bytes[is_big_endian ? at + 1 : at]);
        wide += static_cast<wchar_t>(high << 8 | low);
    }
    return from_utf16(wide);
}

} // namespace

std::vector<std::string> start_program(int /*argc*/, char** /*argv*/) {
    const std::wstring command_line = with_folder_quotes_closed(GetCommandLineW());
    int count = 0;
    using WideArguments = std::unique_ptr<wchar_t*[], decltype(&LocalFree)>;
    const WideArguments words(CommandLineToArgvW(command_line.c_str(), &count), LocalFree);
    std::vector<std::string> arguments(static_cast<std::size_t>(count));
    for (std::size_t index = 0; index < arguments.size(); ++index)
        arguments[index] = from_utf16(words[index]);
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

void* allocate_pages(std::size_t bytes) {
    return ::operator new(bytes);
}

void free_pages(void* memory, std::size_t /*bytes*/) noexcept {
    ::operator delete(memory);
}

bool knows_encoding(const std::string& encoding) {
    return is_utf16(encoding) || code_page_of(encoding) != 0;
}

std::optional<std::string> decode_text(std::string_view bytes, const std::string& encoding) {
    if (is_utf16(encoding))
        return decode_utf16(bytes, is_named(encoding, "UTF-16BE"));
    if (bytes.empty()) // The conversion would report it as a failure.
        return std::string();
    const int size = static_cast<int>(bytes.size());
    std::wstring wide(bytes.size(), L'\0');
    const int length =
        MultiByteToWideChar(code_page_of(encoding), MB_ERR_INVALID_CHARS, bytes.data(), size, wide.data(), size);
    if (length == 0)
        return std::nullopt;
    wide.resize(static_cast<std::size_t>(length));
    return from_utf16(wide);
}

} // namespace meshc::os
