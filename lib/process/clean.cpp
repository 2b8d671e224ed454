#include "lib/process/clean.h"

#include "formats/support/system/parallel.h"
#include "lib/process/weld.h"

namespace meshc {
namespace {

template <class Test>
bool any_face(const Mesh& mesh, const Test& test) {
    std::atomic<bool> found = false;
    parallel_for(mesh.face_count(), [&](Index face) {
        if (test(face))
            found = true;
    });
    return found;
}

/// New faces, without points. `pick(face, corners)` adds the corners that the face keeps: none, if it goes.
template <class Pick>
Mesh pick_corners(const Mesh& mesh, const Pick& pick) {
    Mesh picked;
    Array<Index> corners;
    for (Index face = 0; face < mesh.face_count(); ++face) {
        pick(face, corners);
        if (corners.size() > picked.face_starts.back()) {
            picked.face_starts.push_back(count_of(corners));
            picked.face_materials.push_back(mesh.face_materials[face]);
        }
    }
    for (const Index corner : corners)
        picked.corner_points.push_back(mesh.corner_points[corner]);
    picked.corner_channels = gather(mesh.corner_channels, corners);
    return picked;
}

void replace_faces(Mesh& mesh, Mesh faces) {
    faces.points = std::move(mesh.points);
    faces.point_channels = std::move(mesh.point_channels);
    mesh = std::move(faces);
}

} // namespace

void remove_repeated_corners(Mesh& mesh) {
    const auto has_repeat = [&](Index face) {
        bool repeats = false;
        for (Index corner = mesh.face_starts[face]; corner < mesh.face_starts[face + 1]; ++corner)
            repeats |= mesh.corner_points[corner] == mesh.corner_points[mesh.next_corner(face, corner)];
        return repeats && mesh.face_size(face) > 1;
    };
    if (!any_face(mesh, has_repeat))
        return;
    replace_faces(
        mesh, pick_corners(mesh, [&](Index face, Array<Index>& corners) {
            const std::size_t start = corners.size();
            for (Index corner = mesh.face_starts[face]; corner < mesh.face_starts[face + 1]; ++corner)
                if (corners.size() == start || mesh.corner_points[corner] != mesh.corner_points[corners.back()])
                    corners.push_back(corner);
            if (corners.size() > start + 1 && mesh.corner_points[corners.back()] == mesh.corner_points[corners[start]])
                corners.pop_back();
            if (corners.size() - start < std::min<Index>(mesh.face_size(face), 3))
                corners.resize(start);
        }));
}

void join_equal_points(Mesh& mesh) {
    Array<Index> numbers = first_equal_points(mesh.points);
    mesh.points = gather(mesh.points, number_firsts(numbers));
    parallel_for(mesh.corner_count(),
                 [&](Index corner) { mesh.corner_points[corner] = numbers[mesh.corner_points[corner]]; });
}

Mesh extract_faces(Mesh& mesh, Index size) {
    if (!any_face(mesh, [&](Index face) { return mesh.face_size(face) == size; }))
        return {};
    const auto faces_that = [&](bool match) {
        return pick_corners(mesh, [&](Index face, Array<Index>& corners) {
            for (Index corner = mesh.face_starts[face]; corner < mesh.face_starts[face + 1]; ++corner)
                if ((mesh.face_size(face) == size) == match)
                    corners.push_back(corner);
        });
    };
    Mesh extracted = faces_that(true);
    replace_faces(mesh, faces_that(false));
    return extracted;
}

} // namespace meshc
