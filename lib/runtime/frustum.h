// Tests boxes against the view frustum.
#pragma once

#include "formats/pack/records.h"

#include <d3d9.h>

namespace meshc::runtime::detail {

/// A bit for each of the frustum's six planes.
using PlaneSet = unsigned;
inline constexpr PlaneSet all_planes = 0x3F;

/// The planes that the box, grown by `margin` on each side, lies wholly outside. It is out of view if there are any.
/// `to_clip` takes it into clip space, and may be any matrix.
PlaneSet planes_that_exclude(const pack::Bounds& bounds, float margin, const D3DMATRIX& to_clip);

} // namespace meshc::runtime::detail
