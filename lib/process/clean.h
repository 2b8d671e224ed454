#pragma once

#include "formats/scene/mesh.h"

namespace meshc {

/// Where a face names one point twice in a row, keeps the first. A polygon left with under three corners goes.
void remove_repeated_corners(Mesh& mesh);

/// Removes the faces that have `size` corners, and gives them as a mesh with no points of its own.
Mesh extract_faces(Mesh& mesh, Index size);

/// Makes one point of all that have the same position. The mesh must have no point channels.
void join_equal_points(Mesh& mesh);

} // namespace meshc
