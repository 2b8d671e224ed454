#pragma once

#include "formats/fbx/container.h"
#include "formats/scene/mesh.h"

namespace meshc::fbx {

/// Adds the `hard_edge` channel that the geometry's smoothing layer describes, by edges or by groups of polygons. False
/// if it has no such layer. The mesh's corners must still be in the file's order.
bool add_hard_edges(const Container& file, const Record& geometry, Mesh& mesh);

} // namespace meshc::fbx
