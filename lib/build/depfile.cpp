#include "lib/build/depfile.h"

#include <algorithm>
#include <set>

namespace meshc {
namespace {

/// GCC's escapes, which both tools read. There is none for what would start a recipe, a variable or a line in Make.
std::optional<std::string> escape_for_depfile(const std::string& path, Diagnostics& diagnostics) {
    const bool has_control = std::any_of(path.begin(), path.end(), [](unsigned char byte) { return byte < ' '; });
    if (has_control || path.find_first_of(";=|\\") != std::string::npos) {
        diagnostics.warn("depfile-name",
                         fmt::format("\"{}\" cannot be written in a depfile, so changes to it will go unnoticed; "
                                     "rename it without ; = | \\ or control characters",
                                     path));
        return std::nullopt;
    }
    const bool has_drive = path.size() > 2 && path.compare(1, 2, ":/") == 0;
    std::string text;
    for (std::size_t at = 0; at < path.size(); ++at) {
        const char letter = path[at];
        const bool ends_drive = has_drive && at == 1;
        if (letter == ' ' || letter == '#' || (letter == ':' && !ends_drive))
            text += '\\';
        if (letter == '$')
            text += '$';
        text += letter;
    }
    return text;
}

/// Make takes a target with a % for a pattern. Ninja does not read Make's escape for it, nor does CMake pass that on.
void warn_of_pattern(const std::string& target, Diagnostics& diagnostics) {
    if (target.find('%') != std::string::npos)
        diagnostics.warn("depfile-name",
                         fmt::format("Make takes \"{}\" for a pattern, so it will miss changes to that pack's side "
                                     "files, though Ninja will not; name the pack without %",
                                     target));
}

/// Escaped, in the order of their paths.
std::vector<std::string> prerequisites_of(const Plan& plan, const Job& job, const JobResult& result,
                                          Diagnostics& diagnostics) {
    std::set<std::string> paths;
    for (const std::string& file : plan.read_first)
        paths.insert(to_text(to_path(file)));
    for (const Dependency& dependency : result.dependencies)
        if (dependency.question == Dependency::Question::contents)
            paths.insert(dependency.path);

    // A tool that names its target in full may itself run in another folder.
    const bool in_full = to_path(job.output).has_root_directory();
    std::vector<std::string> names;
    for (const std::string& path : paths) {
        const bool is_relative = !to_path(path).has_root_directory();
        const std::string spelling = in_full && is_relative ? to_text(os::absolute_path(to_path(path))) : path;
        if (const std::optional<std::string> name = escape_for_depfile(spelling, diagnostics))
            names.push_back(*name);
    }
    return names;
}

} // namespace

std::string make_depfile(const Plan& plan, std::span<const JobResult> results, Diagnostics& diagnostics) {
    MESHC_ASSERT(results.size() == plan.jobs.size());
    std::string text;
    std::set<std::string> all_prerequisites;
    for (Index job = 0; job < results.size(); ++job) {
        const std::optional<std::string> target = escape_for_depfile(plan.jobs[job].output, diagnostics);
        if (results[job].outcome == Outcome::failed || !target)
            continue;
        warn_of_pattern(plan.jobs[job].output, diagnostics);
        text += *target + ":";
        for (const std::string& name : prerequisites_of(plan, plan.jobs[job], results[job], diagnostics)) {
            text += " \\\n  " + name;
            all_prerequisites.insert(name);
        }
        text += "\n";
    }
    // With a rule of its own, a file that has been deleted makes Make rebuild, and not stop. A % would be a pattern.
    for (const std::string& name : all_prerequisites)
        if (name.find('%') == std::string::npos)
            text += name + ":\n";
    return text;
}

} // namespace meshc
