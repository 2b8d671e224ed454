// The tangent space of Mikkelsen, "Simulation of wrinkled surfaces revisited" (2008), which normal-map bakers use.
// Around each vertex, triangles that meet along edges and have the same orientation in UV space share one tangent: the
// mean of their own, each projected onto the normal's plane and weighted by the triangle's angle at that vertex.
#include "lib/process/tangents.h"
#include "formats/support/trigonometry.h"

#include "formats/support/assert.h"
#include "formats/support/system/parallel.h"
#include "lib/process/contracts.h"
#include "lib/process/dedup.h"
#include "lib/process/disjoint_sets.h"
#include "lib/process/edges.h"
#include "lib/process/triangle_corners.h"

#include <array>

namespace meshc {
namespace {

/// The sign of a triangle's area in UV space.
enum class UvOrientation { unknown, positive, negative };

struct TriangleTangent {
    Vec3 direction{0}; ///< The unit direction in which U grows; zero if the triangle has no area in UV space.
    UvOrientation orientation = UvOrientation::unknown;
};

TriangleTangent triangle_tangent(const Mesh& mesh, std::span<const Vec2> uvs, Index triangle) {
    const Index first = 3 * triangle;
    const Vec3d edge_1 = mesh.position(first + 1) - mesh.position(first);
    const Vec3d edge_2 = mesh.position(first + 2) - mesh.position(first);
    const Vec2 uv_edge_1 = uvs[first + 1] - uvs[first];
    const Vec2 uv_edge_2 = uvs[first + 2] - uvs[first];
    const float uv_area = uv_edge_1.x * uv_edge_2.y - uv_edge_1.y * uv_edge_2.x;
    const Vec3 direction = unit_or_zero(edge_1 * double{uv_edge_2.y} - edge_2 * double{uv_edge_1.y});

    if (uv_area == 0 || direction == Vec3(0))
        return {};
    if (uv_area > 0)
        return {.direction = direction, .orientation = UvOrientation::positive};
    return {.direction = -direction, .orientation = UvOrientation::negative};
}

/// A copy of the faces with a point for each distinct combination of position, normal and UV.
Mesh weld_for_tangents(const Mesh& mesh, const Channel& normals, const Channel& uvs) {
    Mesh welded;
    welded.points = mesh.points;
    welded.face_starts = mesh.face_starts;
    welded.face_materials = mesh.face_materials;
    welded.corner_points = mesh.corner_points;
    welded.corner_channels.push_back(normals);
    welded.corner_channels.push_back(uvs);

    Deduplicated deduplicated = deduplicate(welded);
    welded.points = std::move(deduplicated.vertices.positions);
    welded.corner_points = std::move(deduplicated.corner_vertices);
    return welded;
}

/// For the half-edge that starts at each corner, the corner that starts the opposite half-edge, or `no_index`.
/// Degenerate triangles have no neighbours, and no triangle has one across a seam in the normals or the UVs.
Array<Index> find_opposite_corners(const Mesh& mesh, const Channel& normals, const Channel& uvs) {
    const Mesh welded = weld_for_tangents(mesh, normals, uvs);
    const Edges edges = find_edges(welded);

    Array<Index> opposites(mesh.corner_count(), no_index);
    // For each edge and each direction along it, the first corner that still lacks an opposite.
    Array<std::array<Index, 2>> unmatched(edges.use_counts.size(), {no_index, no_index});
    for (Index corner = 0; corner < mesh.corner_count(); ++corner) {
        const Index next = next_in_triangle(corner);
        if (!are_distinct(mesh.position(corner), mesh.position(next), mesh.position(previous_in_triangle(corner))))
            continue;
        const Index edge = edges.of_corners[corner];
        const std::size_t direction = welded.corner_points[corner] < welded.corner_points[next] ? 1 : 0;
        Index& same_direction = unmatched[edge][direction];
        Index& opposite_direction = unmatched[edge][1 - direction];
        if (opposite_direction != no_index) {
            opposites[corner] = opposite_direction;
            opposites[opposite_direction] = corner;
            opposite_direction = no_index;
        } else if (same_direction == no_index) {
            same_direction = corner;
        }
    }
    return opposites;
}

/// Gives each triangle of unknown orientation that of the first neighbour to reach it in a breadth-first search.
void propagate_orientations(std::span<const Index> opposites, std::span<TriangleTangent> triangles) {
    std::vector<Index> queue;
    for (Index triangle = 0; triangle < triangles.size(); ++triangle)
        if (triangles[triangle].orientation != UvOrientation::unknown)
            queue.push_back(triangle);

    for (std::size_t head = 0; head < queue.size(); ++head) {
        const Index triangle = queue[head];
        for (const Index opposite : opposites.subspan(3 * triangle, 3)) {
            if (opposite == no_index)
                continue;
            const Index neighbour = opposite / 3;
            if (triangles[neighbour].orientation != UvOrientation::unknown)
                continue;
            triangles[neighbour].orientation = triangles[triangle].orientation;
            queue.push_back(neighbour);
        }
    }
}

/// For each corner, the lowest of the corners that share its tangent.
Array<Index> find_tangent_fans(std::span<const Index> opposites, std::span<const TriangleTangent> triangles) {
    const Index corner_count = count_of(opposites);
    DisjointSets fans(corner_count);
    for (Index corner = 0; corner < corner_count; ++corner) {
        const Index opposite = opposites[corner];
        if (opposite == no_index)
            continue;
        // The opposite half-edge ends at this corner's vertex.
        if (triangles[corner / 3].orientation == triangles[opposite / 3].orientation)
            fans.join(corner, next_in_triangle(opposite));
    }

    Array<Index> firsts(corner_count);
    for (Index corner = 0; corner < corner_count; ++corner)
        firsts[corner] = fans.find(corner);
    return firsts;
}

/// The unit direction of the vector's projection onto the plane of `normal`, or zero.
Vec3 direction_in_plane(Vec3 vector, Vec3 normal) {
    return unit_or_zero(vector - normal * glm::dot(normal, vector));
}

Vec3 angle_weighted_tangent(const Mesh& mesh, Index corner, Vec3 normal, Vec3 tangent) {
    const Vec3 here = mesh.position(corner);
    const Vec3 to_next = direction_in_plane(mesh.position(next_in_triangle(corner)) - here, normal);
    const Vec3 to_previous = direction_in_plane(mesh.position(previous_in_triangle(corner)) - here, normal);
    const double cosine = glm::clamp(glm::dot(to_next, to_previous), -1.0F, 1.0F);
    const auto angle = static_cast<float>(portable_atan2(std::sqrt(1 - cosine * cosine), cosine));
    return direction_in_plane(tangent, normal) * angle;
}

/// The sum of each fan's weighted tangents, at the index of its first corner.
Array<Vec3> sum_fan_tangents(const Mesh& mesh, std::span<const Vec3> normals,
                             std::span<const TriangleTangent> triangles, std::span<const Index> fan_firsts) {
    Array<Vec3> sums(mesh.corner_count());
    parallel_for(mesh.corner_count(), [&](Index corner) {
        sums[corner] = angle_weighted_tangent(mesh, corner, normals[corner], triangles[corner / 3].direction);
    });
    for (Index corner = 0; corner < mesh.corner_count(); ++corner)
        if (fan_firsts[corner] != corner)
            sums[fan_firsts[corner]] += sums[corner];
    return sums;
}

/// A unit vector at right angles to the normal: in the direction of `sum` if that gives one, or else arbitrary.
Vec3 orthonormal_tangent(Vec3 sum, Vec3 normal) {
    constexpr float max_cosine = 1e-3F; // Rounding leaves more than this only if the sum is nearly along the normal.
    const Vec3 tangent = direction_in_plane(unit_or_zero(sum), normal);
    const bool is_unusable = tangent == Vec3(0) || std::abs(glm::dot(tangent, normal)) > max_cosine;
    if (!is_unusable)
        return tangent;
    const bool is_far_from_x = std::abs(normal.x) < 0.9F;
    return direction_in_plane(is_far_from_x ? Vec3(1, 0, 0) : Vec3(0, 0, 1), normal);
}

} // namespace

void add_tangents(Mesh& mesh) {
    MESHC_ASSERT(array_sizes_agree(mesh));
    MESHC_ASSERT(mesh.corner_count() == 3 * mesh.face_count());
    MESHC_ASSERT(find_channel(mesh.corner_channels, ChannelKind::normal) != nullptr);
    const Index corner_count = mesh.corner_count();
    const Channel& uv_channel = ensure_channel(mesh.corner_channels, ChannelKind::uv, 0, corner_count);
    const Channel& normal_channel = *find_channel(mesh.corner_channels, ChannelKind::normal);
    const std::span<const Vec2> uvs = uv_channel.as<Vec2>();
    const std::span<const Vec3> normals = normal_channel.as<Vec3>();

    std::vector<TriangleTangent> triangles(mesh.face_count());
    parallel_for(triangles.size(),
                 [&](Index triangle) { triangles[triangle] = triangle_tangent(mesh, uvs, triangle); });
    const Array<Index> opposites = find_opposite_corners(mesh, normal_channel, uv_channel);
    propagate_orientations(opposites, triangles);
    const Array<Index> fan_firsts = find_tangent_fans(opposites, triangles);
    const Array<Vec3> sums = sum_fan_tangents(mesh, normals, triangles, fan_firsts);

    Channel tangents(ChannelKind::tangent, 0, corner_count);
    Channel binormals(ChannelKind::binormal, 0, corner_count);
    parallel_for(corner_count, [&](Index corner) {
        const Vec3 normal = normals[corner];
        const Vec3 tangent = orthonormal_tangent(sums[fan_firsts[corner]], normal);
        const float sign = triangles[corner / 3].orientation == UvOrientation::negative ? -1 : 1;
        tangents.put(corner, {tangent, sign});
        binormals.put(corner, {glm::cross(normal, tangent) * sign, 0});
    });
    mesh.corner_channels.push_back(std::move(tangents));
    mesh.corner_channels.push_back(std::move(binormals));
}

} // namespace meshc
