#pragma once

#include "lib/process/wedge_surface.h"

namespace meshc {

/// For each point, whether it is on an open edge: one whose triangles all lie on the same side of it. So a sheet with a
/// back has the same border as its front alone, even if the two are cut along different diagonals.
std::vector<bool> find_border_points(const WedgeSurface& surface);

} // namespace meshc
