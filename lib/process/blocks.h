#pragma once

#include "formats/scene/mesh.h"
#include "lib/process/dedup.h"
#include "lib/process/indexed_mesh.h"

namespace meshc {

/// One block for each material that the mesh uses, in ascending order, with its triangles in source order.
/// `triangles` is the result of `triangulate`. Triangles that have two corners at one position are left out.
Blocks group_by_material(const Mesh& mesh, Array<Index> triangles, const Deduplicated& deduplicated);

/// The same for a mesh whose faces are all lines, or all points. None is left out.
Blocks group_loose_by_material(const Mesh& mesh, const Deduplicated& deduplicated);

} // namespace meshc
