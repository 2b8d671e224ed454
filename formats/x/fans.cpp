#include "formats/x/fans.h"

#include "formats/scene/filter_faces.h"
#include "formats/support/system/parallel.h"

namespace meshc::x {
namespace {

/// Whether every triangle of the face's fan faces the way that the whole face does.
bool fan_stays_inside(const Mesh& mesh, Index face) {
    // Corners that are in line give triangles that face either way by a rounding error.
    constexpr double tolerance = 1e-5;
    const Index first = mesh.face_starts[face];
    const Index last = mesh.face_starts[face + 1] - 1;
    const auto triangle_at = [&](Index corner) {
        return area_vector(mesh.position(first), mesh.position(corner), mesh.position(corner + 1));
    };
    if (mesh.face_size(face) == 4 && glm::dot(triangle_at(first + 1), triangle_at(first + 2)) >= 0)
        return true; // The usual quad, whose halves agree.
    const Vec3d whole = area_vector(mesh, face);
    for (Index corner = first + 1; corner < last; ++corner)
        if (glm::dot(triangle_at(corner), whole) < -tolerance * squared_length(whole))
            return false;
    return true;
}

/// Where the faces and corners that come from one face start.
struct FanPlace {
    Index face;
    Index corner;
};

/// For each face, and then for the end.
Array<FanPlace> place_fans(const Mesh& mesh) {
    Array<FanPlace> places(mesh.face_count() + 1);
    places[0] = {0, 0};
    parallel_for(mesh.face_count(), [&](Index face) {
        const Index size = mesh.face_size(face);
        const bool is_cut = size > 3 && fan_stays_inside(mesh, face);
        places[face + 1] = is_cut ? FanPlace{size - 2, 3 * (size - 2)} : FanPlace{1, size};
    });
    for (Index face = 0; face < mesh.face_count(); ++face) {
        places[face + 1].face += places[face].face;
        places[face + 1].corner += places[face].corner;
    }
    return places;
}

} // namespace

void cut_into_fans(Mesh& mesh) {
    if (!parallel_any(mesh.face_count(), [&](Index face) { return mesh.face_size(face) > 3; }))
        return;
    const Array<FanPlace> places = place_fans(mesh);
    Mesh cut;
    cut.face_starts.resize(places.back().face + 1);
    cut.face_materials.resize(places.back().face);
    Array<Index> source_corners(places.back().corner);
    parallel_for(mesh.face_count(), [&](Index face) {
        const Index first = mesh.face_starts[face];
        const Index piece_count = places[face + 1].face - places[face].face;
        const Index piece_size = piece_count == 1 ? mesh.face_size(face) : 3;
        Index corner = places[face].corner;
        for (Index piece = 0; piece < piece_count; ++piece) {
            source_corners[corner] = first;
            for (Index offset = 1; offset < piece_size; ++offset)
                source_corners[corner + offset] = first + piece + offset;
            corner += piece_size;
            cut.face_starts[places[face].face + piece + 1] = corner;
            cut.face_materials[places[face].face + piece] = mesh.face_materials[face];
        }
    });
    cut.corner_points = remapped(source_corners, mesh.corner_points);
    cut.corner_channels = gather(mesh.corner_channels, source_corners);
    replace_faces(mesh, std::move(cut));
}

} // namespace meshc::x
