#pragma once

#include "formats/scene/scene.h"

namespace meshc {

/// What takes the transform F from a clip file's node into that file's space, to the one that the model's node needs:
/// scale(`world`) * F * scale(`bone`).
struct SkeletonUnits {
    /// Not 1 if a file states no unit or the wrong one, so that one skeleton is, say, 100 times the other's size.
    double world = 1;
    /// The length of the unit inside the model's bones, in the units inside the clip file's.
    double bone = 1;
};

/// Compares the rest poses. The files' stated units do not settle it: exporters also convert units by scaling a node,
/// and some formats state none. `counterparts` has the source's node for each of the model's, or `no_index`.
SkeletonUnits compare_units(const Scene& model, const Scene& source, std::span<const Index> counterparts);

} // namespace meshc
