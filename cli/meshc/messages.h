// What meshc prints.
#pragma once

#include "formats/support/diagnostics.h"

namespace meshc::cli {

enum class MessageFormat {
    gnu,  ///< `file:line: error: text [code]`.
    msvc, ///< `file(line): error code: text`, which Visual Studio makes clickable.
};

/// For all later reports.
void set_message_format(MessageFormat format);

/// To standard output. Throws an Error if that fails.
void print(std::string_view text);

/// To standard error, as a line.
void report(const Diagnostic& diagnostic);
void report(const Error& error);

} // namespace meshc::cli
