// The settings file. docs/batches.md describes it.
#pragma once

#include "formats/support/system/files.h"
#include "lib/options/options.h"

namespace meshc {

struct Rule {
    std::vector<std::string> globs; ///< For paths counted from the settings file's folder.
    Assignments assignments;
};

struct Config {
    Path folder;
    Assignments assignments;
    std::vector<Rule> rules;
};

/// `path` is where the text came from. Every value is checked: throws a UsageError with the line of the first fault.
Config parse_config(std::string_view text, const Path& path);

bool applies_to(const Config& config, const Rule& rule, const Path& model);

/// The file's own values, then those of each rule that matches the model, in order.
Assignments assignments_for(const Config& config, const Path& model);

} // namespace meshc
