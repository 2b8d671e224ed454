// The tangent space of Mikkelsen, "Simulation of wrinkled surfaces revisited" (2008), which normal-map bakers use.
// Round each vertex, triangles that meet along edges and lie the same way up in the texture share one tangent: the
// mean of their own, each flattened onto the normal's plane and weighted by its angle there.
#include "lib/process/tangents.h"

#include "formats/support/system/parallel.h"
#include "lib/process/dedup.h"
#include "lib/process/disjoint_sets.h"
#include "lib/process/edges.h"
#include "lib/process/triangle_corners.h"
#include "lib/process/triangulate.h"
#include "lib/process/weld.h"

namespace meshc {
namespace {

struct Facet {
    Vec3 along_u{0}; ///< Zero where the triangle has no area in the texture.
    float sign = 0;  ///< Of that area; 0 until a neighbour lends one.
};

Facet measure_facet(const Mesh& mesh, std::span<const Vec2> uvs, Index first) {
    const Vec3d p = mesh.position(first + 1) - mesh.position(first),
                q = mesh.position(first + 2) - mesh.position(first);
    const Vec2 s = uvs[first + 1] - uvs[first], t = uvs[first + 2] - uvs[first];
    const float area = s.x * t.y - s.y * t.x, sign = area > 0 ? 1 : -1;
    const Vec3 along_u = unit_or_zero(p * double{t.y} - q * double{s.y});
    return area == 0 || along_u == Vec3(0) ? Facet{} : Facet{along_u * sign, sign};
}

/// For each corner's edge, the corner of the neighbour that runs back along it, or `no_index`.
Array<Index> find_opposites(const Mesh& mesh, const Channel& normals, const Channel& uvs) {
    Mesh welded{mesh.points, {}, mesh.face_starts, mesh.face_materials, mesh.corner_points, {normals, uvs}};
    Deduplicated deduplicated = deduplicate(welded);
    welded.points = std::move(deduplicated.vertices.positions);
    welded.corner_points = std::move(deduplicated.corner_vertices);
    const Edges edges = find_edges(welded);

    Array<Index> opposites(mesh.corner_count(), no_index), waiting(2 * edges.use_counts.size(), no_index);
    for (Index corner = 0; corner < mesh.corner_count(); ++corner) {
        if (!are_apart(mesh.position(corner), mesh.position(next(corner)), mesh.position(next(next(corner)))))
            continue;
        const Index way =
            2 * edges.of_corners[corner] + (welded.corner_points[corner] < welded.corner_points[next(corner)] ? 1 : 0);
        if (const Index other = std::exchange(waiting[way ^ 1], no_index); other != no_index)
            std::tie(opposites[corner], opposites[other]) = std::pair(other, corner);
        else if (waiting[way] == no_index)
            waiting[way] = corner;
    }
    return opposites;
}

/// A triangle with no area in the texture goes with the first neighbour to reach it.
void lend_signs(const Array<Index>& opposites, std::vector<Facet>& facets) {
    std::vector<Index> lenders;
    for (Index triangle = 0; triangle < facets.size(); ++triangle)
        if (facets[triangle].sign != 0)
            lenders.push_back(triangle);
    for (std::size_t at = 0; at < lenders.size(); ++at) {
        for (const Index other : std::span(opposites).subspan(3 * lenders[at], 3)) {
            if (other != no_index && facets[other / 3].sign == 0) {
                facets[other / 3].sign = facets[lenders[at]].sign;
                lenders.push_back(other / 3);
            }
        }
    }
}

Vec3 flattened(Vec3 vector, Vec3 normal) {
    return unit_or_zero(vector - normal * glm::dot(normal, vector));
}

Vec3 weighted_tangent(const Mesh& mesh, Index corner, Vec3 normal, const Facet& facet) {
    const Vec3 ahead = flattened(mesh.position(next(corner)) - mesh.position(corner), normal);
    const Vec3 behind = flattened(mesh.position(next(next(corner))) - mesh.position(corner), normal);
    return flattened(facet.along_u, normal) * std::acos(glm::clamp(glm::dot(ahead, behind), -1.0F, 1.0F));
}

} // namespace

void split_into_triangles(std::span<const Index> triangles, Mesh& mesh) {
    Mesh split{std::move(mesh.points),
               std::move(mesh.point_channels),
               {0},
               {},
               remapped(triangles, mesh.corner_points),
               gather(mesh.corner_channels, triangles)};
    for (Index face = 0; face < mesh.face_count(); ++face)
        split.face_materials.resize(first_triangle(mesh, face + 1), mesh.face_materials[face]);
    for (Index triangle = 1; triangle <= split.face_count(); ++triangle)
        split.face_starts.push_back(3 * triangle);
    mesh = std::move(split);
}

void add_tangents(Mesh& mesh) {
    const Index count = mesh.corner_count();
    const Channel& uvs = ensure_channel(mesh.corner_channels, ChannelKind::uv, 0, count);
    const Channel& normal_channel = *find_channel(mesh.corner_channels, ChannelKind::normal);
    const std::span<const Vec3> normals = normal_channel.as<Vec3>();
    std::vector<Facet> facets(mesh.face_count());
    parallel_for(facets.size(),
                 [&](Index triangle) { facets[triangle] = measure_facet(mesh, uvs.as<Vec2>(), 3 * triangle); });
    const Array<Index> opposites = find_opposites(mesh, normal_channel, uvs);
    lend_signs(opposites, facets);

    DisjointSets fans(count);
    for (Index corner = 0; corner < count; ++corner)
        if (const Index other = opposites[corner];
            other != no_index && facets[corner / 3].sign == facets[other / 3].sign)
            fans.join(corner, next(other));
    Array<Vec3> sums(count);
    parallel_for(count, [&](Index corner) {
        sums[corner] = weighted_tangent(mesh, corner, normals[corner], facets[corner / 3]);
    });
    Array<Index> firsts(count);
    for (Index corner = 0; corner < count; ++corner)
        if ((firsts[corner] = fans.find(corner)) != corner)
            sums[firsts[corner]] += sums[corner];

    Channel tangents(ChannelKind::tangent, 0, count), binormals(ChannelKind::binormal, 0, count);
    parallel_for(count, [&](Index corner) {
        const Vec3 normal = normals[corner];
        const float sign = facets[corner / 3].sign < 0 ? -1 : 1;
        Vec3 tangent = flattened(unit_or_zero(sums[firsts[corner]]), normal);
        if (tangent == Vec3(0) || std::abs(glm::dot(tangent, normal)) > 1e-3F)
            tangent = flattened(std::abs(normal.x) < 0.9F ? Vec3(1, 0, 0) : Vec3(0, 0, 1), normal);
        tangents.put(corner, {tangent, sign});
        binormals.put(corner, {glm::cross(normal, tangent) * sign, 0});
    });
    mesh.corner_channels.push_back(std::move(tangents));
    mesh.corner_channels.push_back(std::move(binormals));
}

} // namespace meshc
