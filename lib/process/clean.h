#pragma once

#include "formats/scene/mesh.h"

namespace meshc {

/// Where consecutive corners of a face have the same point, keeps only the first. Removes the polygons that are left
/// with under three corners, and the lines that are left with one.
void remove_repeated_corners(Mesh& mesh);

/// Removes the faces that have `size` corners. Returns them as a mesh without points, which indexes those of `mesh`.
Mesh extract_faces(Mesh& mesh, Index size);

/// Merges the points that have the same position. The mesh must have no point channels.
void join_equal_points(Mesh& mesh);

} // namespace meshc
