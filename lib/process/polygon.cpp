#include "lib/process/polygon.h"

#include "formats/support/system/parallel.h"
#include "formats/support/trigonometry.h"

#include <array>

namespace meshc {
namespace {

/// Sums the fan of triangles around the centre, each flipped if need be to face the same way as the whole polygon.
Vec3 ngon_normal(const Mesh& mesh, Index face) {
    const Index first = mesh.face_starts[face];
    const Index end = mesh.face_starts[face + 1];
    Vec3d center(0);
    for (Index corner = first; corner < end; ++corner)
        center += mesh.position(corner);
    center /= mesh.face_size(face);

    const Vec3d whole = area_vector(mesh, face);
    Vec3d sum(0);
    for (Index corner = first; corner < end; ++corner) {
        const Index next = mesh.next_corner(face, corner);
        const Vec3d triangle = area_vector(center, mesh.position(corner), mesh.position(next));
        const bool faces_backwards = glm::dot(triangle, whole) < 0;
        sum += faces_backwards ? -triangle : triangle;
    }
    return unit_or_zero(sum);
}

/// One vector for each of several quads. With each component in an array of its own, compilers work on several at once.
struct Lanes {
    static constexpr Index count = 16;
    std::array<float, count> x, y, z;

    Vec3 get(Index lane) const { return {x[lane], y[lane], z[lane]}; }

    void put(Index lane, Vec3 vector) {
        x[lane] = vector.x;
        y[lane] = vector.y;
        z[lane] = vector.z;
    }
};

/// As `triangle_normal`, with no branch.
inline Vec3 normal_or_zero(Vec3d a, Vec3d b, Vec3d c) {
    constexpr double tiny = 1e-300; // It keeps zero from being divided by zero. Any other area of floats absorbs it.
    const Vec3d area = glm::cross(b - a, c - a);
    return area * (1 / std::sqrt(glm::dot(area, area) + tiny));
}

/// One way to cut each of several quads.
struct CutLanes {
    std::array<float, Lanes::count> flatness;
    Lanes normal_sum;
};

/// Along the diagonal from `a` to `c`.
CutLanes measure_cut(const Lanes& a, const Lanes& b, const Lanes& c, const Lanes& d) {
    CutLanes cut;
    for (Index lane = 0; lane < Lanes::count; ++lane) {
        const Vec3 abc = normal_or_zero(a.get(lane), b.get(lane), c.get(lane));
        const Vec3 acd = normal_or_zero(a.get(lane), c.get(lane), d.get(lane));
        cut.flatness[lane] = glm::dot(abc, acd);
        cut.normal_sum.put(lane, abc + acd);
    }
    return cut;
}

/// For up to `Lanes::count` quads, each given by its first corner.
void measure_lanes(const Mesh& mesh, std::span<const Index> quads, QuadCuts* cuts) {
    Lanes a, b, c, d;
    for (Index lane = 0; lane < Lanes::count; ++lane) {
        const Index first = quads[std::min(lane, count_of(quads) - 1)]; // Spare lanes repeat the last.
        a.put(lane, mesh.position(first));
        b.put(lane, mesh.position(first + 1));
        c.put(lane, mesh.position(first + 2));
        d.put(lane, mesh.position(first + 3));
    }
    const std::array<CutLanes, 2> both = {measure_cut(a, b, c, d), measure_cut(b, c, d, a)};
    for (Index lane = 0; lane < quads.size(); ++lane) {
        const float flatness_02 = both[0].flatness[lane];
        const float flatness_13 = both[1].flatness[lane];
        const CutLanes& flatter = both[flatness_02 > flatness_13 ? 0 : 1];
        cuts[lane] = {
            .flatness_02 = flatness_02, .flatness_13 = flatness_13, .normal_sum = flatter.normal_sum.get(lane)};
    }
}

/// Sets three of each, for `measure_corners`. A triangle's corners all have the same cross product, and none is reflex.
void measure_triangle(const Mesh& mesh, Index first_corner, double* squared_sines, double* cosines) {
    const Vec3d a = mesh.position(first_corner);
    const Vec3d b = mesh.position(first_corner + 1);
    const Vec3d c = mesh.position(first_corner + 2);
    std::fill_n(squared_sines, 3, squared_length(area_vector(a, b, c)));
    cosines[0] = glm::dot(b - a, c - a);
    cosines[1] = glm::dot(c - b, a - b);
    cosines[2] = glm::dot(a - c, b - c);
}

/// Sets `angles` for the corners of the faces from `begin` up to `end`.
void measure_corners(const Mesh& mesh, Index begin, Index end, std::span<const Vec3> flat_normals,
                     std::span<float> angles) {
    // The arc tangents get a loop of their own, which compilers vectorise. It takes every corner to be convex.
    const Index first = mesh.face_starts[begin];
    const Index count = mesh.face_starts[end] - first;
    Array<double> squared_sines(count); // These two are scaled by the lengths of the edges.
    Array<double> cosines(count);
    std::vector<std::pair<Index, double>> reflex_angles;
    for (Index face = begin; face < end; ++face) {
        if (mesh.face_size(face) == 3) {
            const Index at = mesh.face_starts[face] - first;
            measure_triangle(mesh, mesh.face_starts[face], &squared_sines[at], &cosines[at]);
            continue;
        }
        Vec3d previous = mesh.position(mesh.face_starts[face + 1] - 1);
        Vec3d here = mesh.position(mesh.face_starts[face]);
        const Vec3d normal = flat_normals[mesh.face_starts[face]];
        for (Index corner = mesh.face_starts[face]; corner < mesh.face_starts[face + 1]; ++corner) {
            const Vec3d next = mesh.position(mesh.next_corner(face, corner));
            const Vec3d cross = glm::cross(next - here, previous - here);
            squared_sines[corner - first] = squared_length(cross);
            cosines[corner - first] = glm::dot(next - here, previous - here);
            if (glm::dot(cross, normal) < 0)
                reflex_angles.emplace_back(corner, interior_angle(previous, here, next, normal));
            previous = here;
            here = next;
        }
    }

    const std::span<float> own_angles = angles.subspan(first, count);
    for (std::size_t at = 0; at < count; ++at)
        own_angles[at] = static_cast<float>(portable_atan2(std::sqrt(squared_sines[at]), cosines[at]));
    for (const auto& [corner, angle] : reflex_angles)
        angles[corner] = static_cast<float>(angle);
}

} // namespace

Array<QuadCuts> measure_quads(const Mesh& mesh, Index begin, Index end) {
    Array<Index> quads;
    quads.reserve(end - begin);
    for (Index face = begin; face < end; ++face)
        if (mesh.face_size(face) == 4)
            quads.push_back(mesh.face_starts[face]);

    Array<QuadCuts> cuts(quads.size());
    for (std::size_t first = 0; first < quads.size(); first += Lanes::count) {
        const std::size_t count = std::min<std::size_t>(Lanes::count, quads.size() - first);
        measure_lanes(mesh, std::span(quads).subspan(first, count), &cuts[first]);
    }
    return cuts;
}

Array<Vec3> face_normals(const Mesh& mesh, Index begin, Index end) {
    const Array<QuadCuts> cuts = measure_quads(mesh, begin, end);
    std::size_t quad = 0;
    Array<Vec3> normals(end - begin);
    for (Index face = begin; face < end; ++face) {
        const Index first = mesh.face_starts[face];
        Vec3& normal = normals[face - begin];
        if (mesh.face_size(face) == 3) {
            normal = triangle_normal(mesh.position(first), mesh.position(first + 1), mesh.position(first + 2));
        } else if (mesh.face_size(face) == 4) {
            normal = unit_or_zero(cuts[quad].normal_sum);
            ++quad;
        } else {
            normal = ngon_normal(mesh, face);
        }
    }
    return normals;
}

Array<float> corner_angles(const Mesh& mesh, std::span<const Vec3> flat_normals) {
    constexpr Index faces_at_once = 512; // Their scratch arrays stay in the processor's cache.
    Array<float> angles(mesh.corner_count());
    parallel_ranges(mesh.face_count(), [&](Index begin, Index end) {
        for (Index first = begin; first < end; first += faces_at_once)
            measure_corners(mesh, first, std::min(first + faces_at_once, end), flat_normals, angles);
    });
    return angles;
}

} // namespace meshc
