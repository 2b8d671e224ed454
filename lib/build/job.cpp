#include "lib/build/job.h"

#include "formats/pack/reader.h"
#include "lib/compile/assemble/assemble.h"
#include "lib/compile/compile.h"

#include "formats/image/dds.h"
#include "formats/support/system/parallel.h"
#include "formats/support/text.h"

#include <algorithm>
#include <set>

namespace meshc {
namespace {

/// Gives nothing if the model fails.
std::optional<CompiledModel> compile_input(const Input& input, bool with_fingerprints, JobResult& result) {
    const BuildOptions options = make_options(input.assignments);
    Compilation compilation(to_path(input.path));
    compilation.files = SourceFiles(with_fingerprints);

    std::optional<CompiledModel> model;
    try {
        model = compile_file(to_path(input.path), options.settings, compilation);
        model->name = input.name;
        const std::vector<Diagnostic>& all = compilation.diagnostics.all();
        if (options.strict &&
            std::any_of(all.begin(), all.end(), [](auto& each) { return each.severity == Severity::warning; }))
            throw Error("strict", "--strict makes warnings fail the build");
    } catch (const Error& error) {
        compilation.diagnostics.add(error);
        model.reset();
    }
    append(result.diagnostics, compilation.diagnostics.all());
    append(result.dependencies, compilation.files.dependencies());
    result.statistics = std::move(compilation.statistics);
    return model;
}

void check_budget(const Budget& budget, const PackTotals& totals) {
    std::vector<std::string> excesses;
    const auto check = [&](const char* noun, std::uint64_t count, std::uint64_t most) {
        if (count > most)
            excesses.push_back(
                fmt::format("{} {} where max-{} allows {}", with_commas(count), noun, noun, with_commas(most)));
    };
    check("triangles", totals.triangles, budget.triangles);
    check("vertices", totals.vertices, budget.vertices);
    check("parts", totals.parts, budget.parts);
    check("bytes", totals.bytes, budget.bytes);
    if (!excesses.empty())
        throw Error("over-budget", "the pack has " + join(excesses, ", and "));
}

void write_pack(const Job& job, std::span<const CompiledModel> models, const FileWriter& write, JobResult& result) {
    const auto write_output = [&](const Path& path, std::string_view contents) {
        write(path, contents);
        result.outputs.push_back(
            {Dependency::Question::contents, to_text(path), job.with_fingerprints ? fingerprint(contents) : 0});
    };
    Bytes bytes;
    result.statistics.time("encode", [&] { bytes = assemble_pack(models); });
    result.statistics.time("write", [&] {
        pack::Pack pack;
        if (const pack::Status status = pack::open(bytes.data(), bytes.size(), pack); !status.ok())
            throw Error("internal", fmt::format("meshc made a pack that is not valid: {}", status.message.data()));
        result.totals = totals_of(pack);
        const BuildOptions options = make_options(job.assignments);
        check_budget(options.budget, result.totals);
        std::set<std::string> written;
        for (const CompiledModel& model : models) // Textures first, so that no pack lacks them.
            for (const CompiledTexture& texture : model.textures)
                if (texture.storage == pack::TextureStorage::external && written.insert(texture.name).second)
                    write_output(to_path(options.texture_dir) / texture.name, encode_dds(texture.chain));
        write_output(to_path(job.output), as_text(bytes));
    });
}

} // namespace

JobResult failed_result(const Job& job, const Error& error) {
    JobResult result;
    result.diagnostics.push_back(to_diagnostic(error, job.subject()));
    return result;
}

JobResult run_job(const Job& job, const FileWriter& write) {
    JobResult result;
    try {
        std::vector<JobResult> each(job.inputs.size());
        std::vector<std::optional<CompiledModel>> compiled(job.inputs.size());
        parallel_tasks(each.size(), [&](Index input) {
            compiled[input] = compile_input(job.inputs[input], job.with_fingerprints, each[input]);
        });
        std::vector<CompiledModel> models;
        for (Index input = 0; input < each.size(); ++input) {
            append(result.diagnostics, each[input].diagnostics);
            append(result.dependencies, each[input].dependencies);
            result.statistics.add(each[input].statistics);
            if (compiled[input])
                models.push_back(std::move(*compiled[input]));
        }
        if (models.size() == job.inputs.size()) {
            if (!job.output.empty())
                write_pack(job, models, write, result);
            result.outcome = Outcome::built;
        }
    } catch (const Error& error) {
        result.diagnostics.push_back(to_diagnostic(error, job.subject()));
    }
    return result;
}

} // namespace meshc
