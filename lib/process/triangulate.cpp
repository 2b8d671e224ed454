#include "lib/process/triangulate.h"

#include "formats/support/system/parallel.h"
#include "lib/process/ear_clipping.h"
#include "lib/process/polygon.h"

namespace meshc {
namespace {

/// Takes the flatter cut, which also keeps a concave quad's cut inside it; on a planar quad, the shorter.
bool cuts_from_first_corner(Vec3 a, Vec3 b, Vec3 c, Vec3 d) {
    const QuadCuts cuts = measure_quad(a, b, c, d);
    if (std::abs(cuts.flatness_02 - cuts.flatness_13) > 1e-6F)
        return cuts.flatness_02 > cuts.flatness_13;
    return squared_length(c - a) <= squared_length(d - b) * 1.00001F; // A rectangle's tie is not left to rounding.
}

void cut_polygon(const Mesh& mesh, Index face, Index* out) {
    const Index first = mesh.face_starts[face], size = mesh.face_size(face);
    const auto emit = [&](std::initializer_list<Index> corners) {
        for (const Index corner : corners)
            *out++ = first + corner;
    };
    if (size == 3) {
        emit({0, 1, 2});
    } else if (size == 4) {
        if (cuts_from_first_corner(mesh.position(first), mesh.position(first + 1), mesh.position(first + 2),
                                   mesh.position(first + 3)))
            emit({0, 1, 2, 0, 2, 3});
        else
            emit({1, 2, 3, 1, 3, 0});
    } else {
        const std::span<Index> triangles(out, 3 * (size - 2));
        clip_ears(gather(mesh.points, std::span(mesh.corner_points).subspan(first, size)), area_vector(mesh, face),
                  triangles);
        for (Index& corner : triangles)
            corner += first;
    }
}

} // namespace

Array<Index> triangulate(const Mesh& mesh) {
    Array<Index> corners(std::size_t{3} * first_triangle(mesh, mesh.face_count()));
    parallel_for(mesh.face_count(),
                 [&](Index face) { cut_polygon(mesh, face, &corners[std::size_t{3} * first_triangle(mesh, face)]); });
    return corners;
}

} // namespace meshc
