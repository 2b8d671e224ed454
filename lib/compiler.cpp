#include <meshc/compiler.h>

#include "formats/support/system/os.h"
#include "formats/support/system/parallel.h"
#include "formats/support/text.h"
#include "lib/build/clip_search.h"
#include "lib/build/job.h"

namespace meshc {
namespace {

/// Refuses the options that are not part of `Settings`.
Assignment parse_model_option(std::string_view name, std::string_view value) {
    const Option* option = find_option(name);
    if (option != nullptr && (option->scope == Scope::run || option->scope == Scope::job))
        throw UsageError("bad-option", fmt::format("--{} is only for the meshc program", name));
    return parse_flag(name, value);
}

std::optional<FileContents> call_side_file_reader(const SideFileReader& reader, const Path& path) {
    if (!reader)
        return std::nullopt;
    try {
        std::optional<std::vector<unsigned char>> bytes = reader(path);
        if (!bytes)
            return std::nullopt;
        const auto owner = std::make_shared<const std::vector<unsigned char>>(std::move(*bytes));
        return FileContents{owner, as_text(*owner)};
    } catch (const std::bad_alloc&) {
        throw;
    } catch (const std::exception& error) {
        throw Error("cannot-read", fmt::format("cannot read the file: {}", error.what()), 0, to_text(path));
    }
}

/// Gives `contents` for the model, and asks the context for every other file.
FileReader make_file_reader(const Path& model, const FileContents& contents, const CompileContext& context) {
    return [&model, contents, &context](const Path& path) -> std::optional<FileContents> {
        if (path == model)
            return contents;
        return call_side_file_reader(context.read_side_file, path);
    };
}

/// An empty `reader` leaves all files to the disk.
CompileResult compile_to_memory(const Path& model, const Settings& settings, unsigned threads, FileReader reader) {
    check_settings(settings);
    Input input{to_text(model), to_valid_utf8(to_text(model.stem())), settings};
    ClipSearch clip_search;
    if (reader)
        resolve_clips_without_disk(model, input.settings.clip_files);
    else
        clip_search.resolve(model, input.settings.clip_files);
    const Job job{.inputs = {input}, .output = "pack", .budget = settings.budget, .compress = settings.compress};

    CompileResult result;
    const auto keep_output = [&](const Path& path, std::string_view bytes) {
        if (path == job.output)
            result.pack.assign(bytes.begin(), bytes.end());
        else
            result.textures[to_text(path.filename())].assign(bytes.begin(), bytes.end());
    };
    const ThreadBudget budget(threads > 0 ? threads : os::core_count());
    JobResult done = run_job(job, {std::move(reader), keep_output});

    result.diagnostics = clip_search.unmatched_patterns(input.path);
    append(result.diagnostics, done.diagnostics);
    for (const Dependency& dependency : done.dependencies)
        if (dependency.question == Dependency::Question::contents)
            result.files_read.push_back(to_path(dependency.path));
    return result;
}

/// Runs `work`, and makes a diagnostic of whatever it throws. All that it allocated is free again by then.
CompileResult without_exceptions(const Path& model, const std::function<CompileResult()>& work) {
    const auto failure = [&](const Error& error) {
        CompileResult result;
        result.diagnostics.push_back(to_diagnostic(error, to_text(model)));
        return result;
    };
    try {
        return work();
    } catch (const Error& error) {
        return failure(error);
    } catch (const std::bad_alloc&) {
        return failure(Error("out-of-memory", "there is not enough memory to compile the model"));
    } catch (const std::exception& error) {
        return failure(Error("internal", error.what()));
    }
}

} // namespace

CompileResult compile_file(const std::filesystem::path& model, const Settings& settings,
                           const CompileContext& context) {
    return without_exceptions(model, [&] {
        FileReader reader;
        if (context.read_side_file)
            reader = make_file_reader(model, read_file(model), context);
        return compile_to_memory(model, settings, context.threads, std::move(reader));
    });
}

CompileResult compile_memory(const std::filesystem::path& name, const void* bytes, std::size_t size,
                             const Settings& settings, const CompileContext& context) {
    return without_exceptions(name, [&] {
        const FileContents contents{nullptr, {static_cast<const char*>(bytes), size}};
        return compile_to_memory(name, settings, context.threads, make_file_reader(name, contents, context));
    });
}

std::optional<Diagnostic> set_option(Settings& settings, std::string_view name, std::string_view value) {
    try {
        BuildOptions options;
        options.settings = settings;
        parse_model_option(name, value).apply(options);
        settings = std::move(options.settings);
        return std::nullopt;
    } catch (const Error& error) {
        return to_diagnostic(error, "meshc");
    }
}

CompileResult compile(const std::filesystem::path& model, const CompileOptions& options) {
    return without_exceptions(model, [&] {
        Assignments assignments;
        for (const auto& [name, value] : options) {
            const bool is_also_accepted = name == "jobs" || name == "texture-output";
            assignments.push_back(is_also_accepted ? parse_flag(name, value) : parse_model_option(name, value));
        }
        const BuildOptions parsed = make_options(assignments);
        return compile_to_memory(model, parsed.settings, parsed.run.cores(), {});
    });
}

} // namespace meshc
