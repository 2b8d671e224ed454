#pragma once

#include "formats/scene/mesh.h"
#include "lib/process/dedup.h"
#include "lib/process/indexed_mesh.h"

namespace meshc {

/// One block for each material that the mesh uses, in rising order, with its triangles in the artist's order.
/// `triangles` is what `triangulate` gave. Those that have two corners in one place are left out.
Blocks group_by_material(const Mesh& mesh, std::span<const Index> triangles, const Deduplicated& deduplicated);

/// The same for a mesh whose faces are all lines, or all points.
Blocks group_loose_by_material(const Mesh& mesh, const Deduplicated& deduplicated);

} // namespace meshc
