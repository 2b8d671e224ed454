#pragma once

#include "formats/scene/geometry.h"
#include "formats/support/array.h"

namespace meshc {

/// Cuts an outline of n corners into n - 2 triangles with the same winding, in about n log n time. `triangles` must
/// have room for exactly those, and receives indices into `outline`. `normal` is the direction that the outline faces.
///
/// The outline may be concave, touch itself or be bridged to its holes. One that crosses itself still gets n - 2.
void clip_ears(std::span<const Vec3> outline, Vec3d normal, std::span<Index> triangles);

} // namespace meshc
