#include "lib/process/triangulate.h"

#include "formats/support/assert.h"
#include "formats/support/system/parallel.h"
#include "lib/process/contracts.h"
#include "lib/process/ear_clipping.h"
#include "lib/process/polygon.h"

#include <array>

namespace meshc {
namespace {

// Triangles as offsets from a face's first corner.
constexpr std::array<Index, 3> whole_triangle = {0, 1, 2};
constexpr std::array<std::array<Index, 6>, 2> quad_cuts = {{{0, 1, 2, 0, 2, 3}, {1, 2, 3, 1, 3, 0}}};

/// Chooses the flatter cut, which also keeps a concave quad's cut inside it. On a planar quad, it chooses the shorter.
/// Returns the offset of the corner that the cut starts from.
std::size_t choose_quad_cut(const Mesh& mesh, Index first, const QuadCuts& cuts) {
    constexpr float flatness_tolerance = 1e-6F;
    constexpr float length_bias = 1.00001F; // A rectangle's tie is not left to rounding.
    if (std::abs(cuts.flatness_02 - cuts.flatness_13) > flatness_tolerance)
        return cuts.flatness_02 > cuts.flatness_13 ? 0 : 1;
    const float squared_02 = squared_length(mesh.position(first + 2) - mesh.position(first));
    const float squared_13 = squared_length(mesh.position(first + 3) - mesh.position(first + 1));
    return squared_02 <= squared_13 * length_bias ? 0 : 1;
}

void triangulate_ngon(const Mesh& mesh, Index face, Index* corners) {
    const Index first = mesh.face_starts[face];
    const Index size = mesh.face_size(face);
    const Array<Vec3> outline = gather(mesh.points, std::span(mesh.corner_points).subspan(first, size));
    const std::span<Index> triangles(corners, 3 * (size - 2));
    clip_ears(outline, area_vector(mesh, face), triangles);
    for (Index& corner : triangles)
        corner += first;
}

/// Writes the triangles of the faces from `begin` up to `end` to their place in `all_corners`.
void triangulate_faces(const Mesh& mesh, Index begin, Index end, std::span<Index> all_corners) {
    const Array<QuadCuts> cuts = measure_quads(mesh, begin, end);
    std::size_t quad = 0;
    for (Index face = begin; face < end; ++face) {
        const Index first = mesh.face_starts[face];
        Index* const corners = &all_corners[std::size_t{3} * first_triangle(mesh, face)];
        const auto write = [&](const auto& offsets) {
            for (std::size_t at = 0; at < offsets.size(); ++at)
                corners[at] = first + offsets[at];
        };
        if (mesh.face_size(face) == 3) {
            write(whole_triangle);
        } else if (mesh.face_size(face) == 4) {
            write(quad_cuts[choose_quad_cut(mesh, first, cuts[quad])]);
            ++quad;
        } else {
            triangulate_ngon(mesh, face, corners);
        }
    }
}

} // namespace

Array<Index> triangulate(const Mesh& mesh) {
    MESHC_ASSERT(array_sizes_agree(mesh));
    MESHC_ASSERT(has_polygon_corner_count(mesh));
    const std::size_t triangle_count = first_triangle(mesh, mesh.face_count());
    Array<Index> corners(3 * triangle_count);
    parallel_ranges(mesh.face_count(), [&](Index begin, Index end) { triangulate_faces(mesh, begin, end, corners); });
    return corners;
}

void split_into_triangles(std::span<const Index> triangles, Mesh& mesh) {
    MESHC_ASSERT(array_sizes_agree(mesh));
    MESHC_ASSERT(triangles.size() == std::size_t{3} * first_triangle(mesh, mesh.face_count()));

    Mesh split;
    split.corner_points = remapped(triangles, mesh.corner_points);
    split.corner_channels = gather(mesh.corner_channels, triangles);
    for (Index face = 0; face < mesh.face_count(); ++face) {
        for (Index triangle = first_triangle(mesh, face); triangle < first_triangle(mesh, face + 1); ++triangle) {
            split.face_materials.push_back(mesh.face_materials[face]);
            split.face_starts.push_back(3 * (triangle + 1));
        }
    }
    split.points = std::move(mesh.points);
    split.point_channels = std::move(mesh.point_channels);
    mesh = std::move(split);
    MESHC_ASSERT(array_sizes_agree(mesh));
}

} // namespace meshc
