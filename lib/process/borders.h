#pragma once

#include "lib/process/wedge_surface.h"

namespace meshc {

/// For each point, whether it is on an open edge: one whose triangles all have the same third point. So a plate whose
/// back repeats its front has the same border as its front alone.
std::vector<bool> find_border_points(const WedgeSurface& surface);

} // namespace meshc
