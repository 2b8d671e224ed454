// The keys of `--material` and of a `[[material]]` table. docs/materials.md describes them.
#pragma once

#include "lib/compile/settings.h"

#include <functional>
#include <string_view>

namespace meshc {

// A material's `format` and `max-size` take the values of `--texture-format` and `--max-texture-size`.
inline constexpr std::array<std::string_view, 4> texture_format_words = {"auto", "dxt1", "dxt5", "32bit"};
inline constexpr std::uint32_t min_texture_size_limit = 4;

/// Both functions throw std::invalid_argument with what was expected.
struct MaterialKey {
    std::string_view name;
    std::function<void(std::string_view text, MaterialOverride& entry)> parse;
    /// Holds a value that a program set to the rules that `parse` holds text to.
    std::function<void(const MaterialOverride& entry)> check;
    bool is_path = false;
};

/// Null if there is none.
const MaterialKey* find_material_key(std::string_view name);

/// "texture, normal-map, ...".
std::string material_key_names();

/// Parses `NAME:KEY=VALUE`. The name ends at the first colon that a key and `=` follow, so that both it and the value
/// may hold those signs. Throws std::invalid_argument.
MaterialOverride parse_material_override(std::string_view text);

/// Throws std::invalid_argument unless a settings file could have given it.
void check_material_override(const MaterialOverride& entry);

} // namespace meshc
