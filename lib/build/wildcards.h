// Patterns such as `*.mqo` among the operands. No shell of Windows expands them.
#pragma once

#include "formats/support/system/files.h"

namespace meshc {

/// Whether the path has a `*` or a `?`, and is not itself the name of a file or folder.
bool is_wildcard_pattern(const Path& path);

/// What a pattern matches, in any letter case, sorted. `*` and `?` stay within one name, and do not match a dot at
/// its start. A path that is no pattern, or matches nothing, gives itself.
std::vector<Path> expand_wildcards(const Path& path);

} // namespace meshc
