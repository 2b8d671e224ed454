// Counting the statements of an OBJ file without parsing their arguments.
#pragma once

#include "formats/support/array.h"

#include <string_view>

namespace meshc::obj {

struct Counts {
    Index lines = 0;
    Index points = 0;
    Index uvs = 0;
    Index normals = 0;
    Index elements = 0; ///< `f`, `l` and `p` statements.

    Counts& operator+=(const Counts& more);
};

Counts count_statements(std::string_view text);

/// The corners of all its faces, lines and points. It is slower than `count_statements`.
std::uint64_t count_corners(std::string_view text);

} // namespace meshc::obj
