#include "lib/process/clean.h"

#include "formats/scene/filter_faces.h"
#include "formats/support/assert.h"
#include "formats/support/system/parallel.h"
#include "lib/process/contracts.h"
#include "lib/process/weld.h"

namespace meshc {
namespace {

bool has_repeated_corner(const Mesh& mesh, Index face) {
    if (mesh.face_size(face) < 2)
        return false;
    const std::span points = std::span(mesh.corner_points).subspan(mesh.face_starts[face], mesh.face_size(face));
    return points.front() == points.back() || std::adjacent_find(points.begin(), points.end()) != points.end();
}

/// Appends the corners that `remove_repeated_corners` keeps of a face.
void append_unrepeated_corners(const Mesh& mesh, Index face, Array<Index>& corners) {
    const std::size_t start = corners.size();
    const auto kept_count = [&] { return corners.size() - start; };
    const auto same_point = [&](Index a, Index b) { return mesh.corner_points[a] == mesh.corner_points[b]; };

    for (Index corner = mesh.face_starts[face]; corner < mesh.face_starts[face + 1]; ++corner)
        if (kept_count() == 0 || !same_point(corner, corners.back()))
            corners.push_back(corner);
    if (kept_count() > 1 && same_point(corners.back(), corners[start]))
        corners.pop_back();

    const Index min_count = std::min<Index>(mesh.face_size(face), 3);
    if (kept_count() < min_count)
        corners.resize(start);
}

} // namespace

void remove_repeated_corners(Mesh& mesh) {
    MESHC_ASSERT(array_sizes_agree(mesh));
    if (!parallel_any(mesh.face_count(), [&](Index face) { return has_repeated_corner(mesh, face); }))
        return;
    const auto select = [&](Index face, Array<Index>& corners) { append_unrepeated_corners(mesh, face, corners); };
    replace_faces(mesh, filter_corners(mesh, select));
    MESHC_ASSERT(array_sizes_agree(mesh));
}

Mesh extract_faces(Mesh& mesh, Index size) {
    MESHC_ASSERT(array_sizes_agree(mesh));
    const auto has_size = [&](Index face) { return mesh.face_size(face) == size; };
    const auto has_other_size = [&](Index face) { return mesh.face_size(face) != size; };
    if (!parallel_any(mesh.face_count(), has_size))
        return {};
    Mesh extracted = filter_faces(mesh, has_size);
    replace_faces(mesh, filter_faces(mesh, has_other_size));
    MESHC_ASSERT(array_sizes_agree(mesh));
    return extracted;
}

void join_equal_points(Mesh& mesh) {
    MESHC_ASSERT(mesh.point_channels.empty());
    Array<Index> remap = first_equal_points(mesh.points);
    const Array<Index> distinct_points = number_firsts(remap);
    if (distinct_points.size() == mesh.points.size())
        return;
    mesh.points = gather(mesh.points, distinct_points);
    parallel_for(mesh.corner_count(),
                 [&](Index corner) { mesh.corner_points[corner] = remap[mesh.corner_points[corner]]; });
}

} // namespace meshc
