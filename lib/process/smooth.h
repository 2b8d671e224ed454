#pragma once

#include "formats/scene/scene.h"

namespace meshc {

/// Gives every corner a unit normal, by Metasequoia's rule. A corner that already has a non-zero normal keeps it.
/// The faces must all be polygons, and not yet triangulated: the result depends on their shapes and their order.
void smooth(const Smoothing& smoothing, Mesh& mesh);

} // namespace meshc
