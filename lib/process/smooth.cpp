#include "lib/process/smooth.h"

#include "formats/support/system/parallel.h"
#include "lib/process/disjoint_sets.h"
#include "lib/process/edges.h"
#include "lib/process/normal_groups.h"
#include "lib/process/polygon.h"
#include "lib/process/weld.h"

namespace meshc {
namespace {

/// For a corner with no face of any area beside it.
constexpr Vec3 fallback_normal{0, 1, 0};

/// Gives each corner its face's normal, or `if_no_area`.
void shade_flat(const Mesh& mesh, Vec3 if_no_area, std::span<Vec3> normals) {
    parallel_for(mesh.face_count(), [&](Index face) {
        const Vec3 normal = face_normal(mesh, face);
        std::fill_n(normals.begin() + mesh.face_starts[face], mesh.face_size(face),
                    normal == Vec3(0) ? if_no_area : normal);
    });
}

Array<float> corner_angles(const Mesh& mesh, std::span<const Vec3> normals) {
    Array<float> angles(mesh.corner_count());
    parallel_for(mesh.face_count(), [&](Index face) {
        for (Index corner = mesh.face_starts[face]; corner < mesh.face_starts[face + 1]; ++corner)
            angles[corner] = corner_angle(mesh, face, corner, normals[corner]);
    });
    return angles;
}

/// Cuts the corners round each end of a hard edge into the fans that lie between such edges.
Groups group_between_hard_edges(const Mesh& mesh, const Channel& hard_edges) {
    const Array<Index> faces = faces_of_corners(mesh);
    const Edges edges = find_edges(mesh);
    const Groups sides = group_by(edges.of_corners, edges.use_counts.size());
    const auto next = [&](Index corner) { return mesh.next_corner(faces[corner], corner); };
    std::vector<bool> is_cut(mesh.points.size());
    DisjointSets fans(mesh.corner_count());
    for (Index edge = 0; edge < sides.size(); ++edge) {
        const std::span<const Index> corners = sides[edge];
        const Index first = corners[0];
        if (std::any_of(corners.begin(), corners.end(), [&](Index corner) { return hard_edges.values[corner] != 0; })) {
            is_cut[mesh.corner_points[first]] = is_cut[mesh.corner_points[next(first)]] = true;
            continue;
        }
        for (const Index corner : corners) {
            const bool same_way = mesh.corner_points[corner] == mesh.corner_points[first];
            fans.join(corner, same_way ? first : next(first));
            fans.join(next(corner), same_way ? next(first) : first);
        }
    }
    Array<Index> keys = mesh.corner_points;
    for (Index corner = 0; corner < keys.size(); ++corner)
        keys[corner] = is_cut[keys[corner]] ? count_of(mesh.points) + fans.find(corner) : keys[corner];
    return group_by(keys, mesh.points.size() + keys.size());
}

/// The corners that may share a normal.
Groups group_by_point(const Smoothing& smoothing, const Mesh& mesh) {
    if (const Channel* hard_edges = find_channel(mesh.corner_channels, ChannelKind::hard_edge))
        return group_between_hard_edges(mesh, *hard_edges);
    if (smoothing.join_equal_points)
        return group_by(remapped(mesh.corner_points, first_equal_points(mesh.points)), mesh.points.size());
    return group_by(mesh.corner_points, mesh.points.size());
}

void shade_smooth(const Smoothing& smoothing, const Mesh& mesh, std::span<Vec3> normals) {
    const Groups corners_by_point = group_by_point(smoothing, mesh);
    shade_flat(mesh, Vec3(0), normals);
    const Array<float> angles = smoothing.weight_by_corner_angle ? corner_angles(mesh, normals) : Array<float>();

    parallel_runs(corners_by_point.size(), [&](Index begin, Index end) {
        NormalGroups groups(smoothing.angle);
        Array<Index> joined;
        for (Index point = begin; point < end; ++point) {
            const std::span<const Index> corners = corners_by_point[point];
            groups.clear();
            joined.resize(corners.size());
            bool has_group = false;
            for (std::size_t at = 0; at < corners.size(); ++at) {
                const Vec3 normal = normals[corners[at]];
                joined[at] = 0; // A face with no area adds nothing, and borrows a neighbour's normal.
                if (normal == Vec3(0))
                    continue;
                joined[at] = groups.add(normal, angles.empty() ? 1 : angles[corners[at]]);
                has_group = true;
            }
            for (std::size_t at = 0; at < corners.size(); ++at)
                normals[corners[at]] = has_group ? groups.direction(joined[at]) : fallback_normal;
        }
    });
}

} // namespace

void smooth(const Smoothing& smoothing, Mesh& mesh) {
    Channel* const given = find_channel(mesh.corner_channels, ChannelKind::normal);
    const std::span<Vec3> kept = given != nullptr ? given->as<Vec3>() : std::span<Vec3>{};
    if (given != nullptr && std::find(kept.begin(), kept.end(), Vec3(0)) == kept.end())
        return;

    Channel computed(ChannelKind::normal, 0, mesh.corner_count());
    const std::span<Vec3> normals = computed.as<Vec3>();
    if (smoothing.flat || smoothing.angle == 0)
        shade_flat(mesh, fallback_normal, normals);
    else
        shade_smooth(smoothing, mesh, normals);

    if (given == nullptr)
        mesh.corner_channels.push_back(std::move(computed));
    parallel_for(kept.size(),
                 [&](Index corner) { kept[corner] = kept[corner] == Vec3(0) ? normals[corner] : kept[corner]; });
}

} // namespace meshc
