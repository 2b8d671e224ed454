#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace meshc {

/// How an option is written on the command line, and how the help shows it.
struct OptionSyntax {
    std::string_view name;     ///< Without dashes.
    std::string placeholder{}; ///< Stands for its value in the help.
    std::string_view help{};
    std::string_view group{}; ///< Its heading in the help.
    char letter = 0;          ///< Its short form, if it has one.
    bool is_switch = false;   ///< It needs no value; `--name` is `--name=true`.
    bool repeatable = false;
    std::vector<std::string_view> choices{}; ///< The values that completion offers.
};

} // namespace meshc
