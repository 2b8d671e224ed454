// Bounding boxes and spheres, as a pack stores them.
#pragma once

#include "formats/pack/records.h"
#include "lib/compile/assemble/compiled_model.h"

#include <array>

namespace meshc {

using BoxCorners = std::array<Vec3, 8>;

BoxCorners corners_of(const Box& box);

/// The box, and the sphere through its corners. All zero for an empty box.
pack::Bounds bounds_of_box(const Box& box);

/// The model-space bounds of these vertices of the mesh, once for each of its uses. `right_handed` negates Z.
std::vector<pack::Bounds> bounds_of_uses(const CompiledMesh& mesh, std::span<const Index> vertices, bool right_handed);

/// Bounds that contain all of these.
pack::Bounds enclosing_bounds(std::span<const pack::Bounds> all);

} // namespace meshc
