// A console outlives the program, even one that Ctrl-C ends. So its code page and its modes are never changed: it gets
// UTF-16, and colours as attributes.
#include "formats/support/system/console.h"

#include "formats/support/system/windows_calls.h"

#include <array>
#include <mutex>

namespace meshc::os {
namespace {

UINT redirected_code_page = CP_UTF8;

HANDLE handle_of(Stream stream) {
    return GetStdHandle(stream == Stream::output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

WORD with_text_color(WORD attributes, Color color) {
    constexpr WORD text_bits = FOREGROUND_RED | FOREGROUND_GREEN | FOREGROUND_BLUE;
    const WORD bright = (attributes & ~text_bits) | FOREGROUND_INTENSITY;
    switch (color) {
    case Color::red: return bright | FOREGROUND_RED;
    case Color::yellow: return bright | FOREGROUND_RED | FOREGROUND_GREEN;
    case Color::cyan: return bright | FOREGROUND_GREEN | FOREGROUND_BLUE;
    default: return attributes;
    }
}

std::mutex color_mutex; ///< Held while the console has another colour than its own.

BOOL WINAPI wait_for_own_color(DWORD /*event*/) {
    color_mutex.lock(); // For good, since the next handler ends the program.
    return FALSE;
}

bool write_to_console(HANDLE console, std::string_view text) {
    const std::wstring wide = to_utf16(text);
    DWORD count = 0;
    return wide.empty() || WriteConsoleW(console, wide.data(), static_cast<DWORD>(wide.size()), &count, nullptr);
}

bool write_in_color(HANDLE console, WORD own_attributes, const ColoredText& piece) {
    if (piece.color == Color::plain)
        return write_to_console(console, piece.text);
    [[maybe_unused]] static const BOOL has_handler = SetConsoleCtrlHandler(wait_for_own_color, TRUE);
    const std::scoped_lock lock(color_mutex);
    SetConsoleTextAttribute(console, with_text_color(own_attributes, piece.color));
    const bool written = write_to_console(console, piece.text);
    SetConsoleTextAttribute(console, own_attributes);
    return written;
}

} // namespace

bool write(Stream stream, std::initializer_list<ColoredText> pieces) {
    HANDLE handle = handle_of(stream);
    CONSOLE_SCREEN_BUFFER_INFO screen{};
    if (GetConsoleScreenBufferInfo(handle, &screen))
        return std::all_of(pieces.begin(), pieces.end(),
                           [&](const ColoredText& piece) { return write_in_color(handle, screen.wAttributes, piece); });

    std::string text;
    for (const ColoredText& piece : pieces)
        text += piece.text;
    if (redirected_code_page != CP_UTF8)
        text = from_utf16(to_utf16(text), redirected_code_page);
    return transfer_all(handle, text.data(), text.size(), WriteFile);
}

unsigned terminal_columns() {
    CONSOLE_SCREEN_BUFFER_INFO screen{};
    for (const Stream stream : {Stream::output, Stream::error})
        if (!GetConsoleScreenBufferInfo(handle_of(stream), &screen))
            return 0;
    return static_cast<unsigned>(screen.srWindow.Right - screen.srWindow.Left + 1);
}

void erase_line() {
    HANDLE console = handle_of(Stream::output);
    CONSOLE_SCREEN_BUFFER_INFO screen{};
    if (!GetConsoleScreenBufferInfo(console, &screen))
        return;
    const COORD line_start{0, screen.dwCursorPosition.Y};
    DWORD count = 0;
    FillConsoleOutputCharacterW(console, L' ', static_cast<DWORD>(screen.dwSize.X), line_start, &count);
    SetConsoleCursorPosition(console, line_start);
}

void use_console_code_page() {
    const UINT page = GetConsoleOutputCP();
    if (page != 0) // There is a console.
        redirected_code_page = page;
}

void wait_before_console_closes() {
    std::array<DWORD, 2> processes{};
    const bool is_alone = GetConsoleProcessList(processes.data(), static_cast<DWORD>(processes.size())) == 1;
    if (!is_alone || terminal_columns() == 0)
        return;
    write(Stream::output, {{"Press Enter to close this window.\n"}});
    wchar_t letter = 0;
    DWORD count = 0;
    ReadConsoleW(GetStdHandle(STD_INPUT_HANDLE), &letter, 1, &count, nullptr);
}

} // namespace meshc::os
