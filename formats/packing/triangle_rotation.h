// meshoptimizer's triangle codec may start a triangle at any of its corners. Packs store each triangle as the codec
// would give it back, so that compression loses nothing.
#pragma once

#include "formats/support/array.h"

namespace meshc::pack {

/// Copies the triangles of `lists` to `out`, each in the rotation that version 1 of the codec gives it when it takes
/// them all in one call. Their order and winding stay. `Stored` is an unsigned integer of 16 or 32 bits.
template <class Stored>
void store_rotated(std::span<const std::span<const Index>> lists, Stored* out);

} // namespace meshc::pack
