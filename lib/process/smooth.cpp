#include "lib/process/smooth.h"

#include "formats/support/assert.h"
#include "formats/support/groups.h"
#include "formats/support/system/parallel.h"
#include "lib/process/contracts.h"
#include "lib/process/disjoint_sets.h"
#include "lib/process/edges.h"
#include "lib/process/normal_groups.h"
#include "lib/process/polygon.h"
#include "lib/process/weld.h"

#include <algorithm>

namespace meshc {
namespace {

/// For a corner that has only faces of zero area around it.
constexpr Vec3 fallback_normal{0, 1, 0};

/// Gives each corner its face's normal, or `if_no_area`.
void shade_flat(const Mesh& mesh, Vec3 if_no_area, std::span<Vec3> normals) {
    parallel_ranges(mesh.face_count(), [&](Index begin, Index end) {
        const Array<Vec3> own_normals = face_normals(mesh, begin, end);
        for (Index face = begin; face < end; ++face) {
            const Vec3 own = own_normals[face - begin];
            std::fill_n(normals.begin() + mesh.face_starts[face], mesh.face_size(face),
                        own == Vec3(0) ? if_no_area : own);
        }
    });
}

/// Groups corners by point. At each end of a hard edge, it splits them further into the fans between such edges.
Groups group_between_hard_edges(const Mesh& mesh, const Channel& hard_edges) {
    const Array<Index> corner_faces = faces_of_corners(mesh);
    const Edges edges = find_edges(mesh);
    const Groups corners_by_edge = group_by(edges.of_corners, edges.use_counts.size());
    const auto next_of = [&](Index corner) { return mesh.next_corner(corner_faces[corner], corner); };
    const auto is_hard = [&](Index corner) { return hard_edges.values[corner] != 0; };

    std::vector<bool> is_on_hard_edge(mesh.points.size());
    DisjointSets fans(mesh.corner_count());
    for (Index edge = 0; edge < corners_by_edge.size(); ++edge) {
        // Each of these corners starts a polygon side on the edge. The first gives the edge its direction.
        const std::span<const Index> corners = corners_by_edge[edge];
        const Index start = corners[0];
        const Index end = next_of(start);
        if (std::any_of(corners.begin(), corners.end(), is_hard)) {
            is_on_hard_edge[mesh.corner_points[start]] = true;
            is_on_hard_edge[mesh.corner_points[end]] = true;
            continue;
        }
        for (const Index corner : corners) {
            const bool same_direction = mesh.corner_points[corner] == mesh.corner_points[start];
            fans.join(corner, same_direction ? start : end);
            fans.join(next_of(corner), same_direction ? end : start);
        }
    }

    // A fan's key comes after those of all the points.
    const Index point_count = count_of(mesh.points);
    Array<Index> keys = mesh.corner_points;
    for (Index corner = 0; corner < keys.size(); ++corner)
        if (is_on_hard_edge[mesh.corner_points[corner]])
            keys[corner] = point_count + fans.find(corner);
    return group_by(keys, point_count + keys.size());
}

/// The sets of corners that may share a normal.
Groups find_smoothing_fans(const Smoothing& smoothing, const Mesh& mesh) {
    if (const Channel* hard_edges = find_channel(mesh.corner_channels, ChannelKind::hard_edge))
        return group_between_hard_edges(mesh, *hard_edges);
    if (smoothing.join_equal_points) {
        const Array<Index> welded_points = remapped(mesh.corner_points, first_equal_points(mesh.points));
        return group_by(welded_points, mesh.points.size());
    }
    return group_by(mesh.corner_points, mesh.points.size());
}

/// Smooths one fan at a time. It keeps scratch arrays, so each thread needs its own.
class FanSmoother {
public:
    /// `weights` has one for each corner of the mesh, or is empty for equal weights.
    FanSmoother(float degrees, std::span<const float> weights) : groups_(degrees), weights_(weights) {}

    /// Replaces the flat normal of each of these corners with the mean normal of its group.
    void smooth_fan(std::span<const Index> corners, std::span<Vec3> normals) {
        if (corners.size() < 2 || !try_one_group(corners, normals))
            smooth_in_groups(corners, normals);
    }

private:
    float weight_of(Index corner) const { return weights_.empty() ? 1 : weights_[corner]; }

    /// Most fans are nearly flat. They get what `smooth_in_groups` would give, without a running mean to normalise.
    bool try_one_group(std::span<const Index> corners, std::span<Vec3> normals) const {
        const Vec3 first = normals[corners[0]];
        Vec3 sum = first * weight_of(corners[0]);
        for (const Index corner : corners.subspan(1)) {
            if (!groups_.is_near_first(first, normals[corner]))
                return false;
            sum += normals[corner] * weight_of(corner);
        }
        const float squared = squared_length(sum);
        if (squared == 0)
            return false;
        const Vec3 mean = sum * (1 / std::sqrt(squared));
        for (const Index corner : corners)
            normals[corner] = mean;
        return true;
    }

    void smooth_in_groups(std::span<const Index> corners, std::span<Vec3> normals) {
        groups_.clear();
        corner_groups_.resize(corners.size());
        bool has_group = false;
        for (std::size_t at = 0; at < corners.size(); ++at) {
            const Index corner = corners[at];
            const Vec3 normal = normals[corner];
            if (normal == Vec3(0)) {
                corner_groups_[at] = 0; // A face with no area adds nothing, and takes the first group's normal.
                continue;
            }
            corner_groups_[at] = groups_.add(normal, weight_of(corner));
            has_group = true;
        }
        for (std::size_t at = 0; at < corners.size(); ++at)
            normals[corners[at]] = has_group ? groups_.direction(corner_groups_[at]) : fallback_normal;
    }

    NormalGroups groups_;
    std::span<const float> weights_;
    Array<Index> corner_groups_;
};

void shade_smooth(const Smoothing& smoothing, const Mesh& mesh, std::span<Vec3> normals) {
    const Groups fans = find_smoothing_fans(smoothing, mesh);
    shade_flat(mesh, Vec3(0), normals);
    Array<float> weights;
    if (smoothing.weight_by_corner_angle)
        weights = corner_angles(mesh, normals);

    parallel_ranges(fans.size(), [&](Index begin, Index end) {
        FanSmoother smoother(smoothing.angle, weights);
        for (Index fan = begin; fan < end; ++fan)
            smoother.smooth_fan(fans[fan], normals);
    });
}

Channel compute_normals(const Smoothing& smoothing, const Mesh& mesh) {
    Channel normals(ChannelKind::normal, 0, mesh.corner_count());
    if (smoothing.flat || smoothing.angle == 0)
        shade_flat(mesh, fallback_normal, normals.as<Vec3>());
    else
        shade_smooth(smoothing, mesh, normals.as<Vec3>());
    return normals;
}

} // namespace

void smooth(const Smoothing& smoothing, Mesh& mesh) {
    MESHC_ASSERT(array_sizes_agree(mesh));
    MESHC_ASSERT(has_polygon_corner_count(mesh));
    Channel* existing = find_channel(mesh.corner_channels, ChannelKind::normal);
    if (existing == nullptr) {
        mesh.corner_channels.push_back(compute_normals(smoothing, mesh));
        return;
    }

    const std::span<Vec3> normals = existing->as<Vec3>();
    if (!lacks_normals(mesh))
        return;
    const Channel computed = compute_normals(smoothing, mesh);
    const std::span<const Vec3> computed_normals = computed.as<Vec3>();
    parallel_for(normals.size(), [&](Index corner) {
        if (normals[corner] == Vec3(0))
            normals[corner] = computed_normals[corner];
    });
}

} // namespace meshc
