#include "lib/process/dedup.h"

#include "formats/support/assert.h"
#include "lib/process/contracts.h"
#include "lib/process/weld.h"

namespace meshc {

Deduplicated deduplicate(const Mesh& mesh) {
    MESHC_ASSERT(all_have_rows(mesh.point_channels, mesh.points.size()));
    MESHC_ASSERT(all_have_rows(mesh.corner_channels, mesh.corner_count()));
    Array<Index> welded_points = remapped(mesh.corner_points, first_equal_points(mesh.points, mesh.point_channels));
    Array<Index> corner_vertices =
        first_equal_corners(std::move(welded_points), mesh.points.size(), mesh.corner_channels);
    const Array<Index> vertex_corners = number_firsts(corner_vertices);
    const Array<Index> vertex_points = remapped(vertex_corners, mesh.corner_points);

    Vertices vertices;
    vertices.positions = gather(mesh.points, vertex_points);
    vertices.channels = gather(mesh.corner_channels, vertex_corners);
    for (Channel& channel : gather(mesh.point_channels, vertex_points))
        vertices.channels.push_back(std::move(channel));

    MESHC_ASSERT(all_have_rows(vertices.channels, vertices.size()));
    return {.vertices = std::move(vertices), .corner_vertices = std::move(corner_vertices)};
}

} // namespace meshc
