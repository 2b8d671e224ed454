#include "cli/meshc/command.h"
#include "formats/support/system/os.h"
#include "formats/support/system/parallel.h"
#include "formats/support/system/worker.h"
#include "lib/build/workers.h"
#include "lib/compile/versions.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

namespace meshc::cli {
namespace {

std::string format_examples(const std::vector<std::string_view>& examples) {
    std::string text = "Examples:";
    for (const std::string_view example : examples)
        text += fmt::format("\n  meshc {}", example);
    return text;
}

void add_option(CLI::App& app, const OptionSyntax& syntax) {
    const std::string names =
        (syntax.letter != 0 ? fmt::format("-{},", syntax.letter) : "") + fmt::format("--{}", syntax.name);
    const std::string help(syntax.help);
    CLI::Option* option = syntax.value.empty()
                              ? app.add_flag(names, help)
                              : app.add_option(names)->description(help)->type_name(std::string(syntax.value));
    option->take_all()->group(syntax.group.empty() ? "Options" : std::string(syntax.group));
}

void add_command(CLI::App& app, const Command& command) {
    CLI::App* sub = app.add_subcommand(std::string(command.name), std::string(command.summary));
    sub->group("Commands")->footer(format_examples(command.examples));
    if (const Operands& operands = command.operands; operands.most != 0)
        sub->add_option(std::string(operands.name))
            ->description(std::string(operands.help))
            ->expected(operands.least, operands.most)
            ->allow_extra_args(operands.most < 0)
            ->required(operands.least > 0);
    for (const OptionSyntax& syntax : command.options)
        add_option(*sub, syntax);
}

/// Of an option that cannot be repeated, the last value counts.
Arguments collect_arguments(const CLI::App& sub, const Command& command) {
    Arguments arguments;
    if (command.operands.most != 0)
        arguments.operands = sub.get_option(std::string(command.operands.name))->results();
    // A script's unset variable must not stand for the current folder.
    if (std::count(arguments.operands.begin(), arguments.operands.end(), "") > 0)
        throw UsageError("bad-usage", "an empty argument names no file; the current folder is \".\"");
    for (const OptionSyntax& syntax : command.options) {
        const std::vector<std::string>& values = sub.get_option(fmt::format("--{}", syntax.name))->results();
        for (const std::string& value : values)
            if (syntax.repeatable || &value == &values.back())
                arguments.options.push_back({std::string(syntax.name), value});
    }
    return arguments;
}

Exit run(const std::vector<std::string>& words) {
    const std::vector<Command> commands = all_commands();
    CLI::App app(fmt::format("meshc {}.", purpose), "meshc");
    app.get_formatter()->column_width(41);
    app.get_formatter()->label("SUBCOMMAND", "COMMAND");
    app.get_formatter()->label("Positionals", "Operands");
    app.get_formatter()->label("REQUIRED", "");
    app.require_subcommand(0, 1);
    app.set_version_flag(
        "--version", [] { return fmt::format("meshc {}\n{}", version(), library_versions()); },
        "Print the versions of meshc and its libraries");
    for (const Command& command : commands)
        add_command(app, command);
    app.footer(format_examples({"build ship.mqo --lod auto", "info ship.meshpack", "build --help"}));

    try {
        app.parse(std::vector(words.rbegin(), words.rend() - 1)); // CLI11 takes them from the back.
    } catch (const CLI::Success& request) {
        app.exit(request);
        return Exit::done;
    } catch (const CLI::ParseError& error) {
        const std::string command = app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ";
        throw UsageError("bad-usage", fmt::format("{}; see meshc {}--help", error.what(), command));
    }
    for (const Command& command : commands)
        if (const CLI::App* sub = app.get_subcommand(std::string(command.name)); sub->parsed())
            return command.run(collect_arguments(*sub, command));
    std::fputs(app.help().c_str(), stderr);
    return Exit::bad_usage;
}

Exit run_and_report(int argc, char** argv) {
    try {
        const std::vector<std::string> words = os::start_program(argc, argv);
        os::serve_if_worker(words, serve_job);
        const ThreadBudget threads(os::core_count());
        return run(words);
    } catch (const UsageError& error) {
        report(error);
        return Exit::bad_usage;
    } catch (const Error& error) {
        report(error);
    } catch (const std::bad_alloc&) {
        report(Error("out-of-memory", "there is not enough memory"));
    } catch (const std::exception& error) {
        report(Error("internal", error.what()));
    }
    return Exit::failed;
}

} // namespace
} // namespace meshc::cli

int main(int argc, char** argv) {
    return static_cast<int>(meshc::cli::run_and_report(argc, argv));
}
