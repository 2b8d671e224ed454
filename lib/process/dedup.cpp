// Equal corners share a position, so each is compared only with the few others there.
#include "lib/process/dedup.h"

#include "formats/support/system/parallel.h"
#include "lib/process/weld.h"

namespace meshc {
namespace {

constexpr std::size_t most_corners_to_scan = 24;

/// Points each corner at the first one that equals it.
void match_corners(const Channels& channels, std::span<const Index> corners, Array<Index>& firsts) {
    if (corners.size() > most_corners_to_scan) {
        const Array<Index> places = first_equal_points(Array<Vec3>(corners.size(), Vec3(0)), gather(channels, corners));
        for (std::size_t at = 0; at < corners.size(); ++at)
            firsts[corners[at]] = corners[places[at]];
        return;
    }
    for (std::size_t at = 0; at < corners.size(); ++at) {
        std::size_t earlier = 0;
        while (earlier < at && !equal_rows(channels, corners[earlier], corners[at]))
            ++earlier;
        firsts[corners[at]] = corners[earlier];
    }
}

Array<Index> first_equal_corners(const Mesh& mesh) {
    Array<Index> firsts = remapped(mesh.corner_points, first_equal_points(mesh.points, mesh.point_channels));
    const Groups corners_by_point = group_by(firsts, mesh.points.size());
    parallel_for(mesh.points.size(),
                 [&](Index point) { match_corners(mesh.corner_channels, corners_by_point[point], firsts); });
    return firsts;
}

} // namespace

Deduplicated deduplicate(const Mesh& mesh) {
    Array<Index> corner_vertices = first_equal_corners(mesh);
    const Array<Index> vertex_corners = number_firsts(corner_vertices);
    const Array<Index> vertex_points = remapped(vertex_corners, mesh.corner_points);
    Vertices vertices{gather(mesh.points, vertex_points), gather(mesh.corner_channels, vertex_corners)};
    for (Channel& channel : gather(mesh.point_channels, vertex_points))
        vertices.channels.push_back(std::move(channel));
    return {std::move(vertices), std::move(corner_vertices)};
}

} // namespace meshc
