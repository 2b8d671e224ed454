#include "lib/build/clashes.h"

#include "formats/support/text.h"

#include <algorithm>
#include <array>
#include <functional>

namespace meshc {
namespace {

constexpr std::size_t max_example_clashes = 3;
constexpr std::size_t max_named_rivals = 4;

/// Modellers' own documents. Where one lies beside its export, the game loads the export.
constexpr std::array<std::string_view, 3> document_extensions = {".mqo", ".mqoz", ".blend"};

struct Clash {
    std::string target; ///< The pack, or the name in the bundle.
    std::vector<Path> models{};
    std::vector<Index> jobs{}; ///< For each model.
};

/// The real path of each output folder that has been looked up, which is slow.
using RealFolders = std::map<Path, std::string>;

/// Groups the models by what they would write, however its folder is spelled. Gives the groups of more than one, in the
/// order of the plan.
std::vector<Clash> find_clashes(const Plan& plan, RealFolders& real_folders) {
    std::map<std::string, std::size_t> group_by_key;
    std::vector<Clash> groups;
    for (Index job = 0; job < plan.jobs.size(); ++job) {
        const Path output = to_path(plan.jobs[job].output);
        const auto [folder, is_new_folder] = real_folders.try_emplace(output.parent_path());
        if (is_new_folder)
            folder->second = comparable_real_path(output.parent_path());
        const std::string real_output = folder->second + "/" + comparable_path(output.filename());

        for (const Input& input : plan.jobs[job].inputs) {
            const std::string& key = plan.options.bundle ? input.name : real_output;
            const auto [group, is_new] = group_by_key.try_emplace(key, groups.size());
            if (is_new)
                groups.push_back({.target = plan.options.bundle ? input.name : plan.jobs[job].output});
            groups[group->second].models.push_back(to_path(input.path));
            groups[group->second].jobs.push_back(job);
        }
    }
    std::erase_if(groups, [](const Clash& group) { return group.models.size() == 1; });
    return groups;
}

/// Lower is better. All the kinds that are not listed come last.
std::ptrdiff_t preference_rank(const Path& model, const std::vector<std::string>& prefer) {
    const std::string name = to_lower(to_text(model.filename()));
    const auto is_its_kind = [&](const std::string& extension) { return name.ends_with(extension); };
    return std::find_if(prefer.begin(), prefer.end(), is_its_kind) - prefer.begin();
}

void remove_unpreferred_models(std::span<const Clash> clashes, Plan& plan) {
    const std::vector<std::string>& prefer = plan.options.prefer;
    std::set<Path> losers;
    for (const Clash& clash : clashes) {
        std::ptrdiff_t best_rank = std::ssize(prefer);
        for (const Path& model : clash.models)
            best_rank = std::min(best_rank, preference_rank(model, prefer));
        for (const Path& model : clash.models)
            if (preference_rank(model, prefer) > best_rank)
                losers.insert(model);
    }
    for (Job& job : plan.jobs)
        std::erase_if(job.inputs, [&](const Input& input) { return losers.contains(to_path(input.path)); });
    std::erase_if(plan.jobs, [](const Job& job) { return job.inputs.empty(); });
}

bool is_document_extension(const std::string& extension) {
    return std::find(document_extensions.begin(), document_extensions.end(), extension) != document_extensions.end();
}

/// The value of a `--prefer` that would settle the clashes between different kinds. Empty if there are none.
std::string suggest_preference(std::span<const Clash> clashes, std::vector<std::string> prefer) {
    std::set<std::string> seen;
    for (const Clash& clash : clashes) {
        std::set<std::string> kinds;
        for (const Path& model : clash.models)
            kinds.insert(extension_of(model));
        if (kinds.size() > 1)
            seen.merge(kinds);
    }
    seen.erase("");
    if (seen.empty())
        return "";
    std::vector<std::string> added(seen.begin(), seen.end());
    std::stable_partition(added.begin(), added.end(), std::not_fn(is_document_extension));
    append(prefer, added);
    for (std::string& extension : prefer)
        extension.erase(0, 1);
    return join(prefer, ",");
}

std::string clash_advice(std::span<const Clash> clashes, const RunOptions& options) {
    const std::string preference = suggest_preference(clashes, options.prefer);
    if (preference.empty())
        return "rename one, or choose with --match or --ignore";
    return fmt::format("--prefer {} takes the first kind listed, or choose with --match or --ignore", preference);
}

std::string list_names(std::vector<std::string> names) {
    if (names.size() > max_named_rivals) {
        const std::size_t others = names.size() - max_named_rivals;
        names.resize(max_named_rivals);
        names.push_back(counted(others, "other"));
    }
    return join(names, " and ");
}

std::string list_models(const Clash& clash) {
    std::vector<std::string> names;
    names.reserve(clash.models.size());
    for (const Path& model : clash.models)
        names.push_back(to_text(model));
    return list_names(std::move(names));
}

/// As `ships/brig.mqo and brig.x`: from the input folder, and without repeating the first model's own.
std::string list_models_briefly(const Clash& clash, const std::optional<Path>& input_folder) {
    std::vector<std::string> names;
    for (const Path& model : clash.models) {
        if (!names.empty() && model.parent_path() == clash.models[0].parent_path())
            names.push_back(to_text(model.filename()));
        else if (input_folder)
            names.push_back(to_text(relative_path(plain_absolute(*input_folder), plain_absolute(model))));
        else
            names.push_back(to_text(model));
    }
    return list_names(std::move(names));
}

std::string describe_clash(const Clash& clash, const RunOptions& options) {
    const std::string outcome =
        options.bundle ? fmt::format("be the model \"{}\"", clash.target) : "write " + clash.target;
    return fmt::format("{} would each {}; {}", list_models(clash), outcome, clash_advice({&clash, 1}, options));
}

Diagnostic clash_error(const Path& file, std::string message) {
    return {.severity = Severity::error, .file = to_text(file), .message = std::move(message), .code = "output-clash"};
}

Diagnostic summarize_clashes(std::span<const Clash> clashes, const Plan& plan) {
    const Path& first_model = clashes[0].models[0];
    if (clashes.size() == 1)
        return clash_error(first_model, describe_clash(clashes[0], plan.options));
    std::vector<std::string> examples;
    for (const Clash& clash : clashes.first(std::min(clashes.size(), max_example_clashes)))
        examples.push_back(list_models_briefly(clash, plan.input_folder));
    if (clashes.size() > examples.size())
        examples.emplace_back("...");
    const char* const targets = plan.options.bundle ? "names in the bundle" : "packs";
    return clash_error(plan.input_folder.value_or(first_model),
                       fmt::format("{} {} have more than one source ({}); {}", with_commas(clashes.size()), targets,
                                   join(examples, ", "), clash_advice(clashes, plan.options)));
}

} // namespace

void settle_clashes(Plan& plan) {
    RealFolders real_folders;
    if (!plan.options.prefer.empty())
        remove_unpreferred_models(find_clashes(plan, real_folders), plan);
    const std::vector<Clash> clashes = find_clashes(plan, real_folders);
    for (const Clash& clash : clashes) {
        const std::string message = describe_clash(clash, plan.options);
        for (std::size_t model = 0; model < clash.models.size(); ++model)
            plan.refusals[clash.jobs[model]].push_back(clash_error(clash.models[model], message));
    }
    if (!clashes.empty())
        plan.clash_summary = summarize_clashes(clashes, plan);
}

} // namespace meshc
