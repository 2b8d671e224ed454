// Standard output and standard error. Text is UTF-8, and a file or a pipe gets it unchanged.
#pragma once

#include <initializer_list>
#include <string_view>

namespace meshc::os {

enum class Stream { output, error };

enum class Color { plain, red, yellow, cyan };

struct ColoredText {
    std::string_view text;
    Color color = Color::plain; ///< Only a terminal shows it.
};

/// A file or a pipe gets all the pieces in one write, so that lines of two programs do not mix. False if it fails.
bool write(Stream stream, std::initializer_list<ColoredText> pieces);

/// The width of the terminal that both streams go to, or 0 if they do not.
unsigned terminal_columns();

/// Clears the terminal's current line, and moves to its start.
void erase_line();

/// On Windows, makes a file or a pipe get the console's code page from now on, which is what Visual Studio reads.
void use_console_code_page();

/// Windows closes the console that it opened for a program once that ends. This waits for Enter in such a console.
void wait_before_console_closes();

} // namespace meshc::os
