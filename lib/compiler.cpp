#include "lib/compiler.h"

#include "formats/support/system/parallel.h"
#include "formats/support/text.h"
#include "lib/build/job.h"

namespace meshc {
namespace {

Assignments model_assignments(const CompileOptions& options) {
    Assignments assignments;
    for (const auto& [name, value] : options) {
        if (const Option* option = find_option(name);
            option != nullptr && option->scope != Scope::model && name != "jobs")
            throw UsageError("bad-option", fmt::format("--{} is only for the meshc program", name));
        assignments.push_back({name, value});
    }
    return assignments;
}

} // namespace

CompileResult compile(const std::filesystem::path& model, const CompileOptions& options) {
    CompileResult result;
    try {
        const Assignments assignments = model_assignments(options);
        const ThreadBudget threads(make_options(assignments).cores());
        const Job job{{{to_text(model), to_valid_utf8(to_text(model.stem())), assignments}}, "pack", assignments};
        JobResult done = run_job(job, [&](const Path& path, std::string_view bytes) {
            (path == job.output ? result.pack : result.textures[to_text(path.filename())])
                .assign(bytes.begin(), bytes.end());
        });
        result.diagnostics = std::move(done.diagnostics);
        for (const Dependency& dependency : done.dependencies)
            if (dependency.question == Dependency::Question::contents)
                result.files_read.push_back(to_path(dependency.path));
    } catch (const Error& error) {
        result.diagnostics.push_back(to_diagnostic(error, to_text(model)));
    }
    return result;
}

} // namespace meshc
