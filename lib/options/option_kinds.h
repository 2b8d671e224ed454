// The kinds of value that the option table is made of. Each binds a parser and its check to one field of BuildOptions.
#pragma once

#include "formats/support/system/files.h"
#include "formats/support/text.h"
#include "lib/options/options.h"
#include "lib/options/values.h"

namespace meshc::option_kinds {

/// The part of the options that is an `Owner`.
template <class Owner, class Options>
auto& part_of(Options& options) {
    if constexpr (std::is_same_v<Owner, RunOptions>)
        return options.run;
    else if constexpr (std::is_same_v<Owner, WorkerLimits>)
        return options.limits;
    else if constexpr (std::is_same_v<Owner, Settings>)
        return options.settings;
    else if constexpr (std::is_same_v<Owner, Budget>)
        return options.settings.budget;
    else
        return options;
}

template <class Owner>
inline constexpr Scope scope_of = Scope::model;
template <>
inline constexpr Scope scope_of<RunOptions> = Scope::run;
template <>
inline constexpr Scope scope_of<WorkerLimits> = Scope::job;
template <>
inline constexpr Scope scope_of<BuildOptions> = Scope::job;
template <>
inline constexpr Scope scope_of<Budget> = Scope::pack;

/// A field holds one value, perhaps one, or a list of them.
template <class Field>
struct FieldTraits {
    using Value = Field;
    static constexpr bool is_list = false;
};
template <class T>
struct FieldTraits<std::optional<T>> : FieldTraits<T> {};
template <class T>
struct FieldTraits<std::vector<T>> : FieldTraits<T> {
    static constexpr bool is_list = true;
};

template <class Field>
using ValueOf = typename FieldTraits<Field>::Value;

/// An option whose value is `parse(text)`. If the field is a list, the option can be repeated.
template <class Owner, class Field, class Parse>
Option bind_field(Field Owner::*field, Parse parse) {
    Option option;
    option.scope = scope_of<Owner>;
    option.syntax.repeatable = FieldTraits<Field>::is_list;
    option.parse = [field, parse](std::string_view text) -> Setter {
        return [field, value = static_cast<ValueOf<Field>>(parse(text))](BuildOptions& options) {
            if constexpr (FieldTraits<Field>::is_list)
                (part_of<Owner>(options).*field).push_back(value);
            else
                part_of<Owner>(options).*field = value;
        };
    };
    return option;
}

/// As `bind_field`, with a check that is called on the field's value if it has one.
template <class Owner, class Field, class Parse, class Check>
Option bind_checked_field(Field Owner::*field, Parse parse, Check check) {
    Option option = bind_field(field, parse);
    option.check = [field, check](const BuildOptions& options) {
        const std::optional<ValueOf<Field>> value = part_of<Owner>(options).*field;
        if (value)
            check(*value);
    };
    return option;
}

/// `when_on` is what the switch sets the field to.
template <class Owner>
Option on_off(bool Owner::*field, bool when_on = true) {
    Option option = bind_field(field, [when_on](std::string_view text) { return parse_switch(text) == when_on; });
    option.syntax.is_switch = true;
    return option;
}

template <class Owner, class Field>
Option number(Field Owner::*field, double min, double max) {
    const auto parse = [=](std::string_view text) { return parse_number(text, min, max); };
    const auto check = [=](double value) { check_number(value, min, max); };
    return bind_checked_field(field, parse, check);
}

template <class Owner, class Field>
Option count(Field Owner::*field, std::uint64_t min, std::uint64_t max) {
    const auto parse = [=](std::string_view text) { return parse_count(text, min, max); };
    const auto check = [=](std::uint64_t value) { check_count(value, min, max); };
    return bind_checked_field(field, parse, check);
}

/// The words are in the order of the field's enumeration.
template <class Owner, class Field>
Option choice(Field Owner::*field, const std::vector<std::string_view>& words) {
    const auto parse = [words](std::string_view text) { return parse_choice(text, words); };
    const auto check = [words](ValueOf<Field> value) { check_choice(static_cast<std::size_t>(value), words); };
    Option option = bind_checked_field(field, parse, check);
    option.syntax.choices = words;
    option.syntax.placeholder = join({words.begin(), words.end()}, "|");
    return option;
}

template <class Owner, class Field>
Option text(Field Owner::*field) {
    return bind_field(field, [](std::string_view value) {
        if constexpr (std::is_same_v<ValueOf<Field>, Path>)
            return to_path(value);
        else
            return value;
    });
}

template <class Owner, class Field>
Option path(Field Owner::*field) {
    Option option = text(field);
    option.is_path = true;
    return option;
}

} // namespace meshc::option_kinds
