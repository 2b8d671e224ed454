#include "cli/meshc/command.h"
#include "formats/support/text.h"

namespace meshc::cli {
namespace {

/// Where it offers no word, bash completes the names of files.
constexpr std::string_view completion_script = R"(_meshc() {{
    local words=
    case ${{COMP_WORDS[1]}}:$3:$2 in
{cases}    esac
    ((COMP_CWORD > 1)) || words='{commands} --help --version'
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _meshc meshc
)";

/// Each matches the command, the word before the cursor, and the word at it.
std::string completion_cases(const Command& command) {
    std::string cases;
    std::string flags = "--help";
    for (const OptionSyntax& option : command.options) {
        flags += fmt::format(" --{}", option.name);
        const std::string choices = join({option.choices.begin(), option.choices.end()}, " ");
        if (!choices.empty())
            cases += fmt::format("    {}:--{}:*) words='{}' ;;\n", command.name, option.name, choices);
    }
    return cases + fmt::format("    {}:*:-*) words='{}' ;;\n", command.name, flags);
}

Exit run_completion(const Arguments& /*arguments*/) {
    std::string cases;
    std::vector<std::string> names;
    for (const Command& command : all_commands()) {
        cases += completion_cases(command);
        names.emplace_back(command.name);
    }
    print(fmt::format(completion_script, fmt::arg("cases", cases), fmt::arg("commands", join(names, " "))));
    return Exit::done;
}

} // namespace

Command completion_command() {
    return {"completion",
            "Print the script that completes commands in bash",
            Operands{},
            {},
            {"completion >> ~/.bash_completion"},
            run_completion};
}

} // namespace meshc::cli
