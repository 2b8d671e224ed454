// Conditions that the stages assert on entry and exit. Each takes constant time per channel.
#pragma once

#include "formats/scene/mesh.h"

namespace meshc {

/// Whether every channel has exactly `rows` rows.
inline bool all_have_rows(const Channels& channels, std::size_t rows) {
    for (const Channel& channel : channels)
        if (channel.values.size() != rows * channel.width)
            return false;
    return true;
}

/// Whether the mesh's arrays and channels agree on its numbers of points, faces and corners.
inline bool array_sizes_agree(const Mesh& mesh) {
    if (mesh.face_starts.size() != mesh.face_materials.size() + 1)
        return false;
    if (mesh.face_starts.back() != mesh.corner_count())
        return false;
    return all_have_rows(mesh.point_channels, mesh.points.size()) &&
           all_have_rows(mesh.corner_channels, mesh.corner_count());
}

/// Whether the faces average at least three corners. This is necessary for all to be polygons, but not sufficient.
inline bool has_polygon_corner_count(const Mesh& mesh) {
    return mesh.corner_count() >= std::size_t{3} * mesh.face_count();
}

} // namespace meshc
