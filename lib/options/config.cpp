#include "lib/options/config.h"

#include "formats/support/diagnostics.h"
#include "formats/support/text.h"
#include "lib/options/clip_keys.h"
#include "lib/options/material_keys.h"

// toml++ 3.3 asserts that a table's name starts well, just before it reports one that does not.
#define TOML_ASSERT(condition) static_assert(true)
#include <toml++/toml.h>

#include <algorithm>

namespace meshc {
namespace {

class ConfigReader {
public:
    explicit ConfigReader(const Path& path) : path_(path) {}

    Config read(std::string_view text) const {
        Config config{path_.parent_path(), {}, {}};
        try {
            for (const auto& [key, node] : toml::parse(text)) {
                if (key == "rule")
                    config.rules = read_rules(key, node);
                else
                    read_option(key, node, false, config.assignments);
            }
        } catch (const toml::parse_error& error) {
            fail(error.source(), std::string(error.description()));
        }
        return config;
    }

private:
    [[noreturn]] void fail(const toml::source_region& place, const std::string& message) const {
        throw UsageError("bad-config", message, place.begin.line, to_text(path_));
    }

    [[noreturn]] void reject_value(const toml::key& key, const toml::node& node, const std::string& value,
                                   const std::invalid_argument& error) const {
        fail(node.source(), fmt::format("{} = {}: {}", key.str(), value, error.what()));
    }

    /// A value, or each of a list, as it would be typed after a flag.
    std::vector<std::string> values_of(const toml::node& node) const {
        if (const auto* text = node.as_string())
            return {text->get()};
        if (const auto* flag = node.as_boolean())
            return {flag->get() ? "true" : "false"};
        if (const auto* whole = node.as_integer())
            return {std::to_string(whole->get())};
        if (const auto* number = node.as_floating_point())
            return {fmt::format("{}", number->get())};
        if (!node.is_array())
            fail(node.source(), "expected a string, a number, true, false or a list");
        std::vector<std::string> values;
        for (const toml::node& item : *node.as_array())
            append(values, values_of(item));
        return values;
    }

    const Option& option_named(const toml::key& key) const {
        std::string name(key.str());
        if (const Option* option = find_option(name))
            return *option;
        std::replace(name.begin(), name.end(), '_', '-');
        std::string advice = "the keys are the options of meshc build --help";
        if (find_option(name) != nullptr)
            advice = fmt::format("write '{}'", name);
        fail(key.source(), fmt::format("unknown key '{}'; {}", key.str(), advice));
    }

    /// A path in a settings file counts from the file's own folder.
    std::string resolve_path(const Option& option, const std::string& value) const {
        Path path = to_path(value);
        if (!is_absolute_path(path))
            path = path_.parent_path() / path;
        // One settings file serves one model and many, and `output = "packs"` is a folder to both.
        if (option.syntax.name == "output" && !path.has_extension())
            path /= "";
        return to_text(path);
    }

    void read_material_key(const toml::key& key, const toml::node& node, MaterialOverride& entry) const {
        const MaterialKey* const known = find_material_key(key.str());
        if (known == nullptr) {
            std::string advice = "a material's keys are match, " + material_key_names();
            if (find_option(key.str()) != nullptr)
                advice += "; an option of the whole model goes above the table";
            fail(key.source(), fmt::format("unknown key '{}'; {}", key.str(), advice));
        }
        if (known->is_path && !node.is_string())
            fail(node.source(), fmt::format("{}: expected a path in quotes, or \"none\"", key.str()));
        const std::string value = join(values_of(node), ",");
        try {
            known->parse(value, entry);
        } catch (const std::invalid_argument& error) {
            reject_value(key, node, value, error);
        }
    }

    MaterialOverride read_material_table(const toml::table& table) const {
        MaterialOverride entry;
        for (const auto& [key, node] : table) {
            if (key == "match")
                entry.match = values_of(node);
            else
                read_material_key(key, node, entry);
        }
        if (entry.match.empty())
            fail(table.source(), "a material needs a 'match', such as match = \"glass*\"");
        return entry;
    }

    /// Tables, or texts as they would be typed after the flag.
    std::vector<MaterialOverride> read_materials(const toml::key& key, const toml::node& node) const {
        if (node.is_table())
            fail(key.source(), "expected a string, or tables that each start with [[material]] or [[rule.material]]");
        std::vector<MaterialOverride> entries;
        if (node.is_array_of_tables()) {
            for (const toml::node& table : *node.as_array())
                entries.push_back(read_material_table(*table.as_table()));
            return entries;
        }
        for (const std::string& value : values_of(node)) {
            try {
                entries.push_back(parse_material_override(value));
            } catch (const std::invalid_argument& error) {
                reject_value(key, node, value, error);
            }
        }
        return entries;
    }

    Setter material_setter(std::vector<MaterialOverride> entries) const {
        for (MaterialOverride& entry : entries)
            entry.folder = path_.parent_path();
        return [entries](BuildOptions& options) { append(options.settings.material_overrides, entries); };
    }

    void read_clip_key(const toml::key& key, const toml::node& node, ClipEdit& edit) const {
        if (!is_clip_key(key.str())) {
            std::string advice = "a clip's keys are match, " + clip_key_names();
            if (find_option(key.str()) != nullptr)
                advice += "; an option of the whole model goes above the table";
            fail(key.source(), fmt::format("unknown key '{}'; {}", key.str(), advice));
        }
        const std::string value = join(values_of(node), ",");
        try {
            parse_clip_key(key.str(), value, edit);
        } catch (const std::invalid_argument& error) {
            reject_value(key, node, value, error);
        }
    }

    Setter read_clip_table(const toml::table& table) const {
        ClipEdit edit;
        for (const auto& [key, node] : table) {
            if (key == "match")
                edit.match = values_of(node);
            else
                read_clip_key(key, node, edit);
        }
        try {
            check_clip_edit(edit);
        } catch (const std::invalid_argument& error) {
            fail(table.source(), fmt::format("[[clip]]: {}", error.what()));
        }
        return [edit](BuildOptions& options) { options.settings.clip_edits.push_back(edit); };
    }

    /// The patterns keep this file's folder apart, since they are tried from the model's too. An empty list is a value
    /// as well, so that a rule can take the clip files away.
    Setter read_clip_files(const Option& option, const toml::key& key, const toml::node& node) const {
        BuildOptions parsed;
        for (const std::string& value : values_of(node)) {
            try {
                option.parse(value)(parsed);
            } catch (const std::invalid_argument& error) {
                reject_value(key, node, value, error);
            }
            parsed.settings.clip_files.back().folder = path_.parent_path();
        }
        return [files = parsed.settings.clip_files](BuildOptions& options) { options.settings.clip_files = files; };
    }

    void read_option(const toml::key& key, const toml::node& node, bool in_rule, Assignments& assignments) const {
        const Option& option = option_named(key);
        if (in_rule && option.scope == Scope::run)
            fail(key.source(), fmt::format("'{}' is for the whole run; move it above the first [[rule]]", key.str()));
        if (key == "material") {
            assignments.push_back({&option, material_setter(read_materials(key, node))});
            return;
        }
        if (key == "clips") {
            if (node.is_table() || node.is_array_of_tables())
                fail(key.source(),
                     "expected a string or a list of files; a table that edits a clip starts with [[clip]]");
            assignments.push_back({&option, read_clip_files(option, key, node)});
            return;
        }
        if (key == "clip" && node.is_table())
            fail(key.source(), "expected a string, or tables that each start with [[clip]] or [[rule.clip]]");
        if (key == "clip" && node.is_array_of_tables()) {
            for (const toml::node& table : *node.as_array())
                assignments.push_back({&option, read_clip_table(*table.as_table())});
            return;
        }
        std::vector<std::string> values = values_of(node);
        if (!option.syntax.repeatable)
            values = {join(values, ",")};
        for (const std::string& value : values) {
            try {
                assignments.push_back({&option, option.parse(option.is_path ? resolve_path(option, value) : value)});
            } catch (const std::invalid_argument& error) {
                reject_value(key, node, value, error);
            }
        }
    }

    Rule read_rule(const toml::table& table) const {
        Rule rule;
        for (const auto& [key, node] : table) {
            if (key == "match")
                rule.globs = values_of(node);
            else
                read_option(key, node, true, rule.assignments);
        }
        if (rule.globs.empty())
            fail(table.source(), "a rule needs a 'match', such as match = \"props/**\"");
        return rule;
    }

    std::vector<Rule> read_rules(const toml::key& key, const toml::node& node) const {
        if (!node.is_array_of_tables())
            fail(key.source(), "each rule starts with the line [[rule]]");
        std::vector<Rule> rules;
        for (const toml::node& rule : *node.as_array())
            rules.push_back(read_rule(*rule.as_table()));
        return rules;
    }

    const Path& path_;
};

} // namespace

Config parse_config(std::string_view text, const Path& path) {
    return ConfigReader(path).read(text);
}

bool applies_to(const Config& config, const Rule& rule, const Path& model) {
    const Path relative = relative_path(plain_absolute(config.folder), plain_absolute(model));
    return matches_any_glob(rule.globs, to_text(relative));
}

Assignments assignments_for(const Config& config, const Path& model) {
    Assignments assignments = config.assignments;
    for (const Rule& rule : config.rules)
        if (applies_to(config, rule, model))
            override_with(assignments, rule.assignments);
    return assignments;
}

} // namespace meshc
