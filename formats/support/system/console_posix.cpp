#include "formats/support/system/console.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string>

namespace meshc::os {
namespace {

constexpr unsigned default_terminal_columns = 80;

bool takes_escape_sequences(std::FILE* file) {
    const char* const terminal_type = std::getenv("TERM");
    const bool is_dumb = terminal_type != nullptr && terminal_type == std::string_view("dumb");
    return !is_dumb && isatty(fileno(file)) != 0;
}

std::string_view escape_sequence_of(Color color) {
    switch (color) {
    case Color::red: return "\x1B[1;31m";
    case Color::yellow: return "\x1B[1;33m";
    case Color::cyan: return "\x1B[1;36m";
    default: return "\x1B[m";
    }
}

} // namespace

bool write(Stream stream, std::initializer_list<ColoredText> pieces) {
    std::FILE* const file = stream == Stream::output ? stdout : stderr;
    std::string text;
    for (const ColoredText& piece : pieces) {
        const bool is_colored = piece.color != Color::plain && takes_escape_sequences(file);
        if (is_colored)
            text += escape_sequence_of(piece.color);
        text += piece.text;
        if (is_colored)
            text += escape_sequence_of(Color::plain);
    }
    return std::fwrite(text.data(), 1, text.size(), file) == text.size() && std::fflush(file) == 0;
}

unsigned terminal_columns() {
    winsize size{};
    if (!takes_escape_sequences(stdout) || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0)
        return 0;
    return size.ws_col > 0 ? size.ws_col : default_terminal_columns;
}

void erase_line() {
    write(Stream::output, {{"\r\x1B[K"}});
}

void use_console_code_page() {}

void wait_before_console_closes() {}

} // namespace meshc::os
