// Does what other programs and the user do around meshc.exe and meshview.exe.
//
//     bystander hold FILE      keeps the file open for reading, until its input ends
//     bystander lock FILE      the same, but lets no other program read it
//     bystander console PAGE COMMAND
//                              runs a command line in a new console of that code page, and prints what it then shows
//     bystander size TITLE     begins to size a window, widens it, and prints its client area on the screen
//     bystander wait TITLE     waits until a window is shown
//     bystander close TITLE    closes a window
#include "formats/support/system/windows_calls.h"

#include <cstdio>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

using namespace meshc;

constexpr const wchar_t* restarted_variable = L"BYSTANDER_HAS_CONSOLE";

void print_line(HANDLE output, const std::string& text) {
    const std::string line = text + "\n";
    os::transfer_all(output, line.data(), line.size(), WriteFile);
}

void hold(HANDLE output, const std::wstring& path, DWORD sharing) {
    const os::Handle file =
        os::own(CreateFileW(path.c_str(), GENERIC_READ, sharing, nullptr, OPEN_EXISTING, 0, nullptr));
    print_line(output, "held");
    while (std::getchar() != EOF) {
    }
}

os::Handle open_console(const wchar_t* name) {
    SECURITY_ATTRIBUTES inheritable{sizeof(SECURITY_ATTRIBUTES), nullptr, TRUE};
    return os::own(CreateFileW(name, GENERIC_READ | GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, &inheritable,
                               OPEN_EXISTING, 0, nullptr));
}

/// The rows up to the cursor's, with `{N}` wherever the attributes change to the hexadecimal N.
void print_screen(HANDLE output, HANDLE screen, WORD attributes) {
    CONSOLE_SCREEN_BUFFER_INFO information{};
    GetConsoleScreenBufferInfo(screen, &information);
    for (SHORT y = 0; y <= information.dwCursorPosition.Y; ++y) {
        std::vector<CHAR_INFO> cells(static_cast<std::size_t>(information.dwSize.X));
        SMALL_RECT row{0, y, static_cast<SHORT>(information.dwSize.X - 1), y};
        ReadConsoleOutputW(screen, cells.data(), {information.dwSize.X, 1}, {0, 0}, &row);
        std::wstring text;
        for (const CHAR_INFO& cell : cells) {
            const auto color = static_cast<WORD>(cell.Attributes & 0xF);
            if (color != attributes)
                text += {L'{', L"0123456789ABCDEF"[color], L'}'};
            attributes = color;
            text += cell.Char.UnicodeChar;
        }
        print_line(output, os::from_utf16(text.substr(0, text.find_last_not_of(L' ') + 1)));
    }
}

/// The last line has the command's exit status, the code page afterwards, and whether the mode is as it was.
void run_in_console(HANDLE output, UINT code_page, const std::wstring& command) {
    constexpr WORD grey = FOREGROUND_RED | FOREGROUND_GREEN | FOREGROUND_BLUE;
    const os::Handle keyboard = open_console(L"CONIN$");
    const os::Handle screen = open_console(L"CONOUT$");
    SetConsoleOutputCP(code_page);
    SetConsoleTextAttribute(screen.get(), grey);
    DWORD mode_before = 0;
    GetConsoleMode(screen.get(), &mode_before);

    const os::ChildProcess child =
        os::start_child(L"C:\\windows\\system32\\cmd.exe", L"cmd /c " + command, screen.get());
    WaitForSingleObject(child.process.get(), INFINITE);
    DWORD status = 0;
    GetExitCodeProcess(child.process.get(), &status);
    DWORD mode_after = 0;
    GetConsoleMode(screen.get(), &mode_after);
    print_screen(output, screen.get(), grey);
    print_line(output, "status " + std::to_string(status) + ", page " + std::to_string(GetConsoleOutputCP()) +
                           (mode_after == mode_before ? ", same mode" : ", other mode"));
}

/// Starts this program again in a console of its own that has no window, as MSBuild starts a tool.
void restart_in_new_console(HANDLE output) {
    SetEnvironmentVariableW(restarted_variable, L"1");
    SetHandleInformation(output, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    STARTUPINFOW startup{};
    startup.cb = sizeof startup;
    startup.dwFlags = STARTF_USESTDHANDLES;
    startup.hStdOutput = output;
    PROCESS_INFORMATION started{};
    std::wstring command = GetCommandLineW();
    if (!CreateProcessW(nullptr, command.data(), nullptr, nullptr, TRUE, CREATE_NO_WINDOW, nullptr, nullptr, &startup,
                        &started))
        os::throw_last_error();
    WaitForSingleObject(started.hProcess, INFINITE);
}

HWND wait_for_window(const std::wstring& title) {
    for (int attempt = 0; attempt < 6000; ++attempt) {
        HWND window = FindWindowW(nullptr, title.c_str());
        if (window != nullptr && IsWindowVisible(window))
            return window;
        Sleep(10);
    }
    throw std::runtime_error("there is no such window");
}

bool is_being_sized(HWND window) {
    GUITHREADINFO thread{};
    thread.cbSize = sizeof thread;
    GetGUIThreadInfo(GetWindowThreadProcessId(window, nullptr), &thread);
    return thread.hwndMoveSize == window;
}

/// It stays in Windows's modal loop, as it does while the user holds the mouse's button.
void begin_sizing(HANDLE output, HWND window) {
    PostMessageW(window, WM_SYSCOMMAND, SC_SIZE + WMSZ_RIGHT, 0);
    while (!is_being_sized(window))
        Sleep(10);
    SetWindowPos(window, nullptr, 0, 0, 600, 300, SWP_NOZORDER);
    RECT area{};
    GetClientRect(window, &area);
    POINT corner{};
    ClientToScreen(window, &corner);
    print_line(output, std::to_string(corner.x) + " " + std::to_string(corner.y) + " " +
                           std::to_string(corner.x + area.right) + " " + std::to_string(corner.y + area.bottom));
}

void close(HWND window) {
    PostMessageW(window, WM_KEYDOWN, VK_RETURN, 0); // This ends any sizing.
    PostMessageW(window, WM_CLOSE, 0, 0);
}

} // namespace

int wmain(int count, wchar_t** arguments) {
    const std::vector<std::wstring> words(arguments, arguments + count);
    HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
    try {
        if (words.at(1) == L"hold")
            hold(output, words.at(2), FILE_SHARE_READ);
        else if (words.at(1) == L"lock")
            hold(output, words.at(2), 0);
        else if (words.at(1) == L"console" && _wgetenv(restarted_variable) == nullptr)
            restart_in_new_console(output);
        else if (words.at(1) == L"console")
            run_in_console(output, static_cast<UINT>(std::stoul(words.at(2))), words.at(3));
        else if (words.at(1) == L"size")
            begin_sizing(output, wait_for_window(words.at(2)));
        else if (words.at(1) == L"close")
            close(wait_for_window(words.at(2)));
        else
            wait_for_window(words.at(2));
        return 0;
    } catch (const std::exception& error) {
        print_line(output, error.what());
        return 1;
    }
}
