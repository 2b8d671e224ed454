#include "formats/support/diagnostics.h"

#include "formats/support/text.h"

namespace meshc {
namespace {

constexpr int most_listed_of_a_code = 20;

} // namespace

const char* name_of(Severity severity) {
    return severity == Severity::note ? "note" : severity == Severity::warning ? "warning" : "error";
}

std::string to_line(const Diagnostic& diagnostic) {
    const std::string line = diagnostic.line > 0 ? fmt::format(":{}", diagnostic.line) : "";
    const std::string repeats = diagnostic.count > 1 ? fmt::format(" (and {} more)", diagnostic.count - 1) : "";
    return printable(fmt::format("{}{}: {}: {}{} [{}]", diagnostic.file, line, name_of(diagnostic.severity),
                                 diagnostic.message, repeats, diagnostic.code));
}

std::string with_commas(std::uint64_t number) {
    return number < 1000 ? std::to_string(number) : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string counted(std::uint64_t count, std::string_view noun) {
    if (count != 1 && noun == "vertex")
        return with_commas(count) + " vertices";
    return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

Diagnostic to_diagnostic(const Error& error, const std::string& file) {
    return {Severity::error, error.file.empty() ? file : error.file, error.line, error.what(), error.code};
}

void Diagnostics::note(const char* code, std::string message, std::uint32_t line) {
    add({Severity::note, file_, line, std::move(message), code});
}

void Diagnostics::warn(const char* code, std::string message, std::uint32_t line) {
    add({Severity::warning, file_, line, std::move(message), code});
}

void Diagnostics::add(const Error& error) {
    add(to_diagnostic(error, file_));
}

void Diagnostics::add(Diagnostic diagnostic) {
    int listed = 0;
    for (Diagnostic& earlier : all_) {
        if (earlier.code == diagnostic.code && earlier.file == diagnostic.file &&
            (earlier.message == diagnostic.message || ++listed == most_listed_of_a_code)) {
            ++earlier.count;
            return;
        }
    }
    all_.push_back(std::move(diagnostic));
}

} // namespace meshc
