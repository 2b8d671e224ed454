#pragma once

#include "formats/scene/geometry.h"
#include "formats/support/array.h"

namespace meshc {

/// Sorts a triangle list into spatially compact chunks of about `target_size` triangles or fewer, and never more than
/// twice that. Returns each chunk's part of `indices`. Triangles keep their order within a chunk.
std::vector<std::span<Index>> split_into_chunks(Array<Index>& indices, std::span<const Vec3> positions,
                                                std::size_t target_size);

} // namespace meshc
