#include "lib/build/depfile.h"

#include "formats/support/text.h"

#include <algorithm>
#include <set>

namespace meshc {
namespace {

/// GCC's escapes, which both tools read. There is none for what would start a recipe, a variable or a line in Make.
std::optional<std::string> escaped(const std::string& path, Diagnostics& diagnostics) {
    const bool has_control = std::any_of(path.begin(), path.end(), [](unsigned char byte) { return byte < ' '; });
    if (has_control || path.find_first_of(";=|\\") != std::string::npos) {
        diagnostics.warn("depfile-name",
                         fmt::format("\"{}\" cannot be written in a depfile, so changes to it will go unnoticed; "
                                     "rename it without ; = | \\ or control characters",
                                     path));
        return std::nullopt;
    }
    std::string text;
    for (std::size_t at = 0; at < path.size(); ++at) {
        const bool ends_drive = at == 1 && path.compare(1, 2, ":/") == 0;
        if (path[at] == ' ' || path[at] == '#' || (path[at] == ':' && !ends_drive))
            text += '\\';
        text += path[at] == '$' ? "$$" : path.substr(at, 1);
    }
    return text;
}

} // namespace

std::string make_depfile(const Plan& plan, std::span<const JobResult> results, Diagnostics& diagnostics) {
    std::string text;
    std::set<std::string> all;
    for (Index job = 0; job < results.size(); ++job) {
        const std::optional<std::string> target = escaped(plan.jobs[job].output, diagnostics);
        if (results[job].outcome == Outcome::failed || !target)
            continue;
        std::set<std::string> read(plan.read_first.begin(), plan.read_first.end());
        for (const Dependency& dependency : results[job].dependencies)
            if (dependency.question == Dependency::Question::contents)
                read.insert(dependency.path);
        text += *target + ":";
        for (const std::string& path : read) {
            // A tool that names its target in full may itself run in another folder.
            const bool in_full = to_path(plan.jobs[job].output).is_absolute();
            if (const auto name =
                    escaped(in_full ? to_text(std::filesystem::absolute(to_path(path))) : path, diagnostics)) {
                text += " \\\n  " + *name;
                all.insert(*name);
            }
        }
        text += "\n";
    }
    // With a rule of its own, a file that has been deleted makes Make rebuild, and not stop. A % would be a pattern.
    for (const std::string& name : all)
        if (name.find('%') == std::string::npos)
            text += name + ":\n";
    return text;
}

} // namespace meshc
