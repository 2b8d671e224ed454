// Steps between the corners of a triangle list, in which triangle t has the corners 3t, 3t + 1 and 3t + 2.
#pragma once

#include "formats/support/array.h"

namespace meshc {

inline Index next_in_triangle(Index corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

inline Index previous_in_triangle(Index corner) {
    return corner % 3 == 0 ? corner + 2 : corner - 1;
}

} // namespace meshc
