#include "lib/build/plan.h"

#include "formats/support/system/os.h"
#include "formats/support/text.h"
#include "lib/build/discover.h"
#include "lib/compile/import.h"
#include "lib/options/config.h"

namespace meshc {
namespace {

Config read_config(const std::string& file) {
    try {
        return file.empty() ? Config{} : parse_config(read_file(to_path(file)).bytes, to_path(file));
    } catch (const Error& error) {
        throw UsageError(error.code, error.what(), error.line, error.file);
    }
}

bool names_folder(const std::string& text) {
    return !text.empty() && (!to_path(text).has_filename() || is_folder(to_path(text)));
}

Assignments without_run_options(Assignments assignments, const Assignments& flags) {
    override_with(assignments, flags);
    std::erase_if(assignments, [](const Assignment& each) { return find_option(each.name)->scope == Scope::run; });
    return assignments;
}

Path output_of(const FoundModel& model, const Plan& plan) {
    const std::string& output = plan.options.output;
    if (!output.empty() && !plan.is_batch && !names_folder(output))
        return to_path(output);
    return (output.empty() ? Path(model.path) : to_path(output) / model.relative).replace_extension(".meshpack");
}

Job make_job(std::vector<Input> inputs, const Path& output, const Assignments& assignments, const Plan& plan) {
    const bool to_one_folder = plan.is_batch && !plan.options.output.empty() && !plan.options.bundle;
    Assignments defaults{{"texture-output", to_one_folder ? plan.options.output : to_text(output.parent_path())}};
    override_with(defaults, assignments);
    return {std::move(inputs), to_text(output), std::move(defaults), !plan.cache_file.empty()};
}

void check_outputs(const Plan& plan, const std::vector<std::string>& operands) {
    const std::string& output = plan.options.output;
    if (plan.options.bundle && (output.empty() || names_folder(output)))
        throw UsageError("bad-option", "--bundle needs the name of a pack, as in -o all.meshpack");
    if (plan.is_batch && !plan.options.bundle && extension_of(to_path(output)) == ".meshpack")
        throw UsageError("bad-option",
                         fmt::format("--output {}: several models need a folder, or --bundle; the operands are {}",
                                     output, join(operands, " and ").substr(0, 200)));
    if (!output.empty() && plain_absolute(to_path(output)) == plain_absolute(to_path(plan.options.depfile)))
        throw UsageError("bad-option", "--depfile and --output name the same file");
    if (const Path path = to_path(output);
        extension_of(path) != ".meshpack" && !looks_like_model(path) && holds_other_than("MESHPACK", path))
        throw UsageError("bad-option",
                         fmt::format("--output {}: that file is no pack, and will not be written over", output));
    for (const std::string& written : {output, plan.options.depfile}) {
        const Path path = to_path(written);
        std::error_code ignored;
        if (extension_of(path) != ".meshpack" && !names_folder(written) && path.has_extension() &&
            (looks_like_model(path) || std::filesystem::equivalent(path, to_path(operands[0]), ignored)))
            throw UsageError(
                "bad-option",
                fmt::format("{} is the name of a model, and will not be written over; meshc export converts a pack",
                            written));
    }
}

Path cache_file_of(const Plan& plan, const Discovery& discovery) {
    const Path output = to_path(plan.options.output);
    if (!plan.is_batch || (output.empty() && discovery.first_folder.empty()))
        return {};
    return (plan.options.bundle ? output.parent_path()
            : output.empty()    ? discovery.first_folder
                                : output) /
           ".meshc-cache";
}

/// Says which rules have no effect, since nothing else would.
void check_rules(const Config& config, const std::string& file, std::span<const FoundModel> models, Plan& plan) {
    for (const Rule& rule : config.rules) {
        const std::string subject = fmt::format("the rule for '{}'", join(rule.globs, "', '"));
        if (plan.is_batch && std::none_of(models.begin(), models.end(), [&](const FoundModel& model) {
                return applies_to(config, rule, model.path);
            }))
            plan.problems.push_back({Severity::note, file, 0,
                                     subject + " matches no model; its globs count from this file's folder",
                                     "unused-rule"});
        const auto is_budget = [](const Assignment& each) {
            return each.name.starts_with("max-") && find_option(each.name)->syntax.group == "Checks";
        };
        if (plan.options.bundle && std::any_of(rule.assignments.begin(), rule.assignments.end(), is_budget))
            plan.problems.push_back(
                {Severity::warning, file, 0,
                 subject + " has a budget, but a bundle has only one; set it above the first [[rule]]", "unused-rule"});
    }
}

void refuse_repeated_names(Plan& plan) {
    std::map<std::string, std::string> paths;
    for (const Input& input : plan.jobs[0].inputs)
        if (const auto [first, is_new] = paths.emplace(input.name, input.path); !is_new)
            plan.refusals.emplace(
                0, Error("output-clash",
                         fmt::format("{} and {} would both be the model \"{}\"; choose one with --match, or rename one",
                                     first->second, input.path, input.name)));
}

void refuse_clashes(Plan& plan) {
    std::map<std::string, std::vector<Index>> writers;
    for (Index job = 0; job < plan.jobs.size(); ++job)
        writers[os::paths_ignore_case ? to_lower(plan.jobs[job].output) : plan.jobs[job].output].push_back(job);
    for (const auto& [output, jobs] : writers) {
        if (jobs.size() == 1)
            continue;
        std::vector<std::string> inputs;
        for (const Index job : jobs)
            inputs.push_back(plan.jobs[job].subject());
        const Error error(
            "output-clash",
            fmt::format("{} would each write {}; rename one, or choose with --ignore '{}' or --match '*{}'",
                        join(inputs, " and "), output, inputs.back(), to_text(to_path(inputs[0]).extension())));
        for (const Index job : jobs)
            plan.refusals.emplace(job, error);
    }
}

} // namespace

Plan make_plan(const BuildRequest& request) {
    const Config config = read_config(request.config);
    Assignments assignments = config.assignments;
    for (Assignment& each : assignments) // A settings file serves one model and many, and `packs` is a folder to both.
        if (each.name == "output" && !to_path(each.value).has_extension())
            each.value = to_text(to_path(each.value) / "");
    override_with(assignments, request.flags);

    Plan plan;
    plan.options = make_options(assignments);
    const std::string& first = request.operands.at(0);
    plan.is_batch = request.operands.size() > 1 || first.starts_with('@') || names_folder(first);
    check_outputs(plan, request.operands);

    BuildOptions search_options = plan.options;
    if (!plan.is_batch) // A settings file's globs do not hide a model that was asked for alone.
        search_options.match = search_options.ignore = {};
    Discovery discovery = discover(request.operands, search_options);
    plan.problems = std::move(discovery.problems);
    plan.read_first = std::move(discovery.lists);
    if (!request.config.empty())
        plan.read_first.push_back(request.config);
    plan.cache_file = cache_file_of(plan, discovery);
    if (discovery.models.empty())
        plan.problems.push_back({Severity::error, first, 0,
                                 "found no model; meshc formats lists the kinds, and --match and --ignore narrow them",
                                 "no-models"});

    check_rules(config, request.config, discovery.models, plan);

    std::vector<Input> inputs;
    for (const FoundModel& model : discovery.models) {
        const Path name = plan.options.bundle ? Path(model.relative).replace_extension() : model.path.stem();
        inputs.push_back({to_text(model.path), to_valid_utf8(to_text(name)),
                          without_run_options(assignments_for(config, model.path), request.flags)});
        if (!config.rules.empty())
            make_options(inputs.back().assignments);
        if (!plan.options.bundle)
            plan.jobs.push_back(make_job({inputs.back()}, output_of(model, plan), inputs.back().assignments, plan));
    }
    if (plan.options.bundle && !inputs.empty()) {
        plan.jobs.push_back(make_job(inputs, to_path(plan.options.output), without_run_options(assignments, {}), plan));
        refuse_repeated_names(plan);
    }
    refuse_clashes(plan);
    return plan;
}

} // namespace meshc
