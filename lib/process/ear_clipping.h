#pragma once

#include "formats/scene/geometry.h"
#include "formats/support/array.h"

namespace meshc {

/// Cuts an outline of n corners into n - 2 triangles that run the same way round, as numbers into `outline`.
/// It may be concave, touch itself or be bridged to its holes; one that crosses itself still gets its n - 2.
/// `normal` is the side from which it is seen. Takes about n log n.
void clip_ears(std::span<const Vec3> outline, Vec3d normal, std::span<Index> triangles);

} // namespace meshc
