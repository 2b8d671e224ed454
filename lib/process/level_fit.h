// Fits the vertices that a simplification has left to the original surface, for levels that have vertices of their own.
#pragma once

#include "lib/process/simplify.h"

namespace meshc {

struct LevelFit {
    Array<Vec3> positions;            ///< Of each point of the surface.
    Array<WedgeValues> wedge_changes; ///< What to add to each wedge's values.
};

/// It fits to the state's samples, or to its quadrics if it has none. Flat faces keep their normals, and points of
/// importance 1 are left as they are.
LevelFit fit_level(const Simplification& state);

} // namespace meshc
