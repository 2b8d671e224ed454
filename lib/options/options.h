// The one table of build options. It drives the flags, the settings file and the help.
#pragma once

#include "lib/compile/settings.h"

#include <span>
#include <string_view>

namespace meshc {

/// A pack past one of these fails the build. Counts are those of level 0.
struct Budget {
    static constexpr std::uint64_t unlimited = ~std::uint64_t{0};

    std::uint64_t triangles = unlimited;
    std::uint64_t vertices = unlimited;
    std::uint64_t parts = unlimited;
    std::uint64_t bytes = unlimited;
};

struct BuildOptions {
    // For the whole run:
    std::string output;
    bool bundle = false;
    std::vector<std::string> match;
    std::vector<std::string> ignore;
    unsigned jobs = 0; ///< 0 is one for each core.
    std::string depfile;
    std::vector<std::string> reports;
    bool quiet = false;
    bool timings = false;
    bool watch = false;

    // For each model:
    Settings settings;
    Budget budget;
    std::string texture_dir; ///< Where external textures go.
    bool strict = false;
    double time_limit = 300;           ///< Seconds.
    std::uint64_t memory_limit = 8192; ///< MiB.

    unsigned cores() const;
};

/// How an option is written, and what it is for.
struct OptionSyntax {
    std::string_view name;  ///< Without dashes.
    std::string_view value; ///< Its placeholder in the help; empty for a flag, whose value is "true" or "false".
    std::string_view help;
    std::string_view group{};
    char letter = 0;
    bool repeatable = false;
};

enum class Scope {
    run,     ///< One value for all models, so no rule can set it.
    process, ///< Limits the work on a model, but changes nothing in its pack.
    model,
};

struct Option {
    OptionSyntax syntax;
    Scope scope;
    /// Throws std::invalid_argument with what was expected.
    void (*apply)(BuildOptions& options, std::string_view value);

    /// In a settings file, such a value counts from that file's folder.
    bool takes_path() const {
        return syntax.value == "PATH" || syntax.value == "DIR" || syntax.value.starts_with("FILE");
    }
};

std::span<const Option> option_table();

/// Null if there is none.
const Option* find_option(std::string_view name);

/// One value for one option.
struct Assignment {
    std::string name;
    std::string value;
};

using Assignments = std::vector<Assignment>;

/// An option that `winners` sets loses all the values that it had in `assignments`.
void override_with(Assignments& assignments, const Assignments& winners);

/// The defaults, with these applied in order. Throws a UsageError.
BuildOptions make_options(const Assignments& assignments);

} // namespace meshc
