#pragma once

#include "formats/support/array.h"

namespace meshc {

/// The corner after this one, in a list that has three for each triangle.
inline Index next(Index corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

} // namespace meshc
