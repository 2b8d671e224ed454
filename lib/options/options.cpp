#include "lib/options/options.h"

#include "formats/support/diagnostics.h"
#include "formats/support/system/os.h"
#include "lib/compile/layout/layout_spec.h"

namespace meshc {
namespace {

/// What one option allows, given the others.
void check_combination(const Settings& settings) {
    try {
        check_layout(settings);
    } catch (const std::invalid_argument& error) {
        throw UsageError("bad-option", fmt::format("--layout: {}", error.what()));
    }
    const pack::DeviceLimits limits = settings.device_limits();
    if (settings.profile && settings.max_bones > limits.max_bones)
        throw UsageError("bad-option", fmt::format("--max-bones: the profile allows {}", limits.max_bones));
    if (settings.index == IndexWidth::bits_32 && limits.max_vertex_index <= 0xFFFF)
        throw UsageError("bad-option", "--index 32: the profile has only 16-bit indices");
}

} // namespace

unsigned RunOptions::cores() const {
    return jobs ? *jobs : os::core_count();
}

const Option* find_option(std::string_view name) {
    for (const Option& option : option_table())
        if (option.syntax.name == name)
            return &option;
    return nullptr;
}

Assignment parse_flag(std::string_view name, std::string_view value) {
    try {
        const Option* option = find_option(name);
        if (option == nullptr)
            throw std::invalid_argument("there is no such option");
        return {option, option->parse(value)};
    } catch (const std::invalid_argument& error) {
        throw UsageError("bad-option", fmt::format("--{} {}: {}", name, value, error.what()));
    }
}

void override_with(Assignments& assignments, const Assignments& winners) {
    for (const Assignment& winner : winners) {
        if (!winner.option->accumulates)
            std::erase_if(assignments, [&](const Assignment& earlier) { return earlier.option == winner.option; });
    }
    assignments.insert(assignments.end(), winners.begin(), winners.end());
}

BuildOptions make_options(const Assignments& assignments) {
    BuildOptions options;
    for (const Assignment& assignment : assignments)
        assignment.apply(options);
    check_combination(options.settings);
    return options;
}

void check_settings(const Settings& settings) {
    BuildOptions options;
    options.settings = settings;
    for (const Option& option : option_table()) {
        try {
            if (option.check)
                option.check(options);
        } catch (const std::invalid_argument& error) {
            throw UsageError("bad-option", fmt::format("--{}: {}", option.syntax.name, error.what()));
        }
    }
    check_combination(settings);
}

} // namespace meshc
