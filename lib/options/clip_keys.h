// The keys of `--clip` and of a `[[clip]]` table. docs/characters.md describes them. Each function throws
// std::invalid_argument with what was expected.
#pragma once

#include "lib/compile/settings.h"

#include <string_view>

namespace meshc {

bool is_clip_key(std::string_view name);

/// "name, frames, ...".
std::string clip_key_names();

/// `key` must be one of them.
void parse_clip_key(std::string_view key, std::string_view value, ClipEdit& edit);

/// Parses `[MATCH:]KEY=VALUE,KEY=VALUE...`. A colon or a comma only separates where a key and `=` follow it, so that
/// names may hold those signs.
ClipEdit parse_clip_edit(std::string_view text);

/// Checks each value, and that the keys make sense together.
void check_clip_edit(const ClipEdit& edit);

} // namespace meshc
