#include "cli/meshc/command.h"
#include "lib/compile/versions.h"

namespace meshc::cli {
namespace {

/// A line of plain text, which copies from the page as it is typed.
std::string roff(std::string_view text) {
    std::string line = "\\&";
    for (const char letter : text) {
        switch (letter) {
        case '\\': line += "\\e"; break;
        case '-': line += "\\-"; break;
        case '\'': line += "\\(aq"; break;
        default: line += letter;
        }
    }
    return line;
}

std::string man_entry(std::string_view term, std::string_view value, std::string_view help) {
    return fmt::format(".TP\n\\fB{}\\fP \\fI{}\\fP\n{}\n", roff(term), roff(value), roff(help));
}

std::string man_section(const Command& command) {
    std::string text = fmt::format(".SH MESHC {}\n{}.\n", roff(command.name), roff(command.summary));
    if (command.operands.max_count != 0)
        text += man_entry(command.operands.name, "", command.operands.help);
    std::string_view group;
    for (const OptionSyntax& option : command.options) {
        if (option.group != group)
            text += fmt::format(".SS {}\n", option.group);
        group = option.group;
        const std::string letter = option.letter != 0 ? fmt::format("-{}, ", option.letter) : "";
        text += man_entry(fmt::format("{}--{}", letter, option.name), option.placeholder, option.help);
    }
    text += ".SS Examples\n";
    for (const std::string_view example : command.examples)
        text += fmt::format("meshc {}\n.br\n", roff(example));
    return text;
}

Exit run_manpage(const Arguments& /*arguments*/) {
    std::string page = fmt::format(".TH MESHC 1 \"\" \"meshc {}\"\n.nh\n.ad l\n.SH NAME\nmeshc \\- {}\n"
                                   ".SH SYNOPSIS\n.B meshc\n.I COMMAND\n[\\fIOPTION\\fP...] [\\fIOPERAND\\fP...]\n",
                                   version(), purpose);
    for (const Command& command : all_commands())
        page += man_section(command);
    page += ".SH EXIT STATUS\n";
    page += man_entry("0", "", "Done");
    page += man_entry("1", "", "An input failed, or the packs differ");
    page += man_entry("2", "", "Bad usage");
    page += ".SH SEE ALSO\nThe manual, which is installed in\n.IR share/doc/meshc .\n";
    print(page);
    return Exit::done;
}

} // namespace

Command manpage_command() {
    return {"manpage", "Print the man page", Operands{}, {}, {"manpage | man -l -"}, run_manpage};
}

} // namespace meshc::cli
