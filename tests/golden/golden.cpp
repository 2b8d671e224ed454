#include "tests/golden/golden.h"

#include "formats/pack/reader.h"
#include "lib/compiler.h"
#include "lib/inspect/dump.h"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

namespace meshc::golden {
namespace {

/// The contents of a file, or nothing where there is no such file.
using FileText = std::optional<std::string>;

/// The arguments of one `meshc build`.
struct Command {
    std::string input;
    CompileOptions options;
};

/// Changes the current folder until the end of the scope.
class ScopedFolder {
public:
    explicit ScopedFolder(const std::filesystem::path& folder) { std::filesystem::current_path(folder); }
    ScopedFolder(const ScopedFolder&) = delete;
    ScopedFolder& operator=(const ScopedFolder&) = delete;

    ~ScopedFolder() {
        std::error_code ignored;
        std::filesystem::current_path(previous_, ignored);
    }

private:
    std::filesystem::path previous_ = std::filesystem::current_path();
};

FileText read_text(const char* path) {
    std::ifstream file(path, std::ios::binary);
    if (!file)
        return std::nullopt;
    std::ostringstream text;
    text << file.rdbuf();
    return text.str();
}

void write_or_remove(const char* path, const FileText& text) {
    if (text)
        std::ofstream(path, std::ios::binary) << *text;
    else
        std::filesystem::remove(path);
}

std::vector<std::string> split_lines(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    std::string line;
    while (std::getline(stream, line))
        lines.push_back(line);
    return lines;
}

/// The words outside comment lines. Double quotes join words, as they do in both sh and cmd.exe.
std::vector<std::string> split_arguments(const std::string& text) {
    std::vector<std::string> words;
    for (const std::string& line : split_lines(text)) {
        if (line.starts_with('#'))
            continue;
        std::istringstream stream(line);
        std::string word;
        while (stream >> std::quoted(word))
            words.push_back(word);
    }
    return words;
}

Command read_command() {
    const std::string text = read_text("options.txt").value_or("");
    REQUIRE_MESSAGE(text.starts_with('#'), "options.txt must exist, and open with a comment on what the case shows");
    const std::vector<std::string> words = split_arguments(text);
    REQUIRE_MESSAGE(!words.empty(), "options.txt names no input");

    Command command;
    command.input = words[0];
    for (std::size_t index = 1; index < words.size(); ++index) {
        const std::string& word = words[index];
        if (word.starts_with("--")) {
            // It is a switch, unless a value follows.
            command.options.emplace_back(word.substr(2), "true");
        } else {
            REQUIRE_MESSAGE(words[index - 1].starts_with("--"), "options.txt has a value with no option: ", word);
            command.options.back().second = word;
        }
    }
    return command;
}

std::string messages_of(const CompileResult& result) {
    std::string text;
    for (const Diagnostic& diagnostic : result.diagnostics)
        text += to_line(diagnostic) + '\n';
    return text;
}

FileText dump_of(const CompileResult& result) {
    if (!result.ok())
        return std::nullopt;
    pack::Pack opened;
    const pack::Status status = pack::open(result.pack.data(), result.pack.size(), opened);
    REQUIRE_MESSAGE(status.ok(), std::string(status.message.data()));
    return dump(opened);
}

/// A few numbered lines, starting at index `first`.
std::string excerpt(const std::vector<std::string>& lines, std::size_t first) {
    constexpr std::size_t max_lines = 4;
    std::string text;
    for (std::size_t index = first; index < first + max_lines; ++index) {
        if (index >= lines.size())
            return text + "       (end of file)\n";
        text += fmt::format("{:5}  {}\n", index + 1, lines[index]);
    }
    return text;
}

std::string describe_difference(const FileText& expected, const FileText& actual) {
    if (!expected)
        return "is missing";
    if (!actual)
        return "exists, but the model failed to compile";

    const std::vector<std::string> expected_lines = split_lines(*expected);
    const std::vector<std::string> actual_lines = split_lines(*actual);
    if (expected_lines == actual_lines)
        return "lacks its last line end";
    const auto difference = std::ranges::mismatch(expected_lines, actual_lines);
    const auto first = static_cast<std::size_t>(difference.in1 - expected_lines.begin());
    return fmt::format("differs from line {}\nexpected:\n{}actual:\n{}", first + 1, excerpt(expected_lines, first),
                       excerpt(actual_lines, first));
}

bool is_rewriting() {
    const char* value = std::getenv("MESHC_REWRITE_GOLDEN");
    return value != nullptr && std::string(value) == "1";
}

void check_file(const std::string& folder, const char* file, const FileText& actual) {
    if (is_rewriting())
        write_or_remove(file, actual);
    const FileText expected = read_text(file);
    const bool matches = expected == actual;
    CHECK_MESSAGE(matches, fmt::format("{}/{} {}\nIf the change is intended, run ./dev golden and review git diff.",
                                       folder, file, describe_difference(expected, actual)));
}

} // namespace

void check_case(const char* name) {
    // From inside the case's folder, paths in options and messages are those that a user types and sees.
    const std::string folder = std::string("tests/golden/") + name;
    const ScopedFolder inside(folder);

    const Command command = read_command();
    const CompileResult result = compile(command.input, command.options);
    check_file(folder, "messages.txt", messages_of(result));
    check_file(folder, "dump.txt", dump_of(result));
}

} // namespace meshc::golden
