// The options of `meshc build` as typed values, and how flags and settings files become them.
#pragma once

#include "lib/compile/settings.h"
#include "lib/options/syntax.h"

#include <functional>
#include <span>

namespace meshc {

enum class MessageFormat {
    gnu,  ///< `file:line: error: text [code]`.
    msvc, ///< `file(line): error code: text`, which Visual Studio makes clickable.
};

/// One value for all models, so no rule can set these.
struct RunOptions {
    std::string output;
    bool bundle = false;
    std::vector<std::string> match;
    std::vector<std::string> ignore;
    std::vector<std::string> prefer; ///< Extensions, in lower case and with their dots.
    std::string depfile;
    std::vector<std::string> reports;
    std::optional<std::uint32_t> jobs;
    bool watch = false;
    bool quiet = false;
    bool all_messages = false;
    MessageFormat message_format = MessageFormat::gnu;
    bool timings = false;

    /// `jobs`, or else all that the machine has.
    unsigned cores() const;
};

/// They limit the work on a model, but change nothing in its pack.
struct WorkerLimits {
    double seconds = 300;
    std::uint64_t mebibytes = 8192;
};

struct BuildOptions {
    RunOptions run;
    WorkerLimits limits;
    Settings settings;
    std::optional<std::string> texture_output; ///< The folder for external textures.
};

/// What an option applies to. It follows from the struct that holds its value.
enum class Scope {
    run,   ///< `RunOptions`.
    job,   ///< How the program runs one job: `WorkerLimits`, and where textures go.
    pack,  ///< `Budget`, and `Settings::compress`.
    model, ///< The rest of `Settings`.
};

/// Stores a value that is already parsed.
using Setter = std::function<void(BuildOptions& options)>;

/// Both functions throw std::invalid_argument with what was expected.
struct Option {
    OptionSyntax syntax;
    Scope scope = Scope::model;
    bool is_path = false;     ///< In a settings file, its value counts from that file's folder.
    bool accumulates = false; ///< A rule's or a flag's values follow the earlier ones, and do not replace them.
    std::function<Setter(std::string_view text)> parse;
    /// Holds a value that a program set to the rules that `parse` holds text to. Empty if every value is valid.
    std::function<void(const BuildOptions& options)> check;
};

/// The one table of build options, in the order of the help. It drives the flags, the settings file and the help.
std::span<const Option> option_table();

/// Null if there is none.
const Option* find_option(std::string_view name);

/// One parsed value for one option.
struct Assignment {
    const Option* option;
    Setter apply;
};
using Assignments = std::vector<Assignment>;

/// Parses `--name value`. Throws a UsageError.
Assignment parse_flag(std::string_view name, std::string_view value);

/// An option that `winners` sets loses all the values that it had in `assignments`, unless it accumulates.
void override_with(Assignments& assignments, const Assignments& winners);

/// The defaults, with these applied in order. Throws a UsageError if they contradict one another.
BuildOptions make_options(const Assignments& assignments);

/// For settings that a program filled in. Throws a UsageError unless flags could have given them.
void check_settings(const Settings& settings);

} // namespace meshc
