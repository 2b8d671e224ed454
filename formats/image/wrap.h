#pragma once

#include "formats/pack/records.h"
#include "formats/support/array.h"

#include <algorithm>

namespace meshc {

/// Brings a row or a column into the range from 0 to `size - 1`, as a sampler does.
inline Index wrap_texel(std::int64_t coordinate, std::int64_t size, pack::Wrap wrap) {
    if (coordinate >= 0 && coordinate < size) // The usual case, which saves a division.
        return static_cast<Index>(coordinate);
    if (wrap == pack::Wrap::clamp)
        return static_cast<Index>(std::clamp<std::int64_t>(coordinate, 0, size - 1));

    const std::int64_t period = wrap == pack::Wrap::mirror ? 2 * size : size;
    std::int64_t remainder = coordinate % period;
    if (remainder < 0)
        remainder += period;
    const bool is_mirrored = remainder >= size;
    return static_cast<Index>(is_mirrored ? period - 1 - remainder : remainder);
}

} // namespace meshc
