#include "lib/process/edges.h"

#include <algorithm>
#include <tuple>

namespace meshc {

Edges find_edges(const Mesh& mesh) {
    const Index point_count = count_of(mesh.points);
    Array<Index> low_ends(mesh.corner_count(), point_count), high_ends(mesh.corner_count());
    for (Index face = 0; face < mesh.face_count(); ++face)
        for (Index corner = mesh.face_starts[face]; mesh.face_size(face) >= 3 && corner < mesh.face_starts[face + 1];
             ++corner)
            std::tie(low_ends[corner], high_ends[corner]) =
                std::minmax(mesh.corner_points[corner], mesh.corner_points[mesh.next_corner(face, corner)]);

    const Groups sides_by_low_end = group_by(low_ends, point_count + 1);
    Edges edges{Array<Index>(mesh.corner_count(), no_index), {}};
    Array<Index> latest_edge_to(point_count, no_index);
    for (Index low = 0; low < point_count; ++low) {
        const Index first_from_here = count_of(edges.use_counts);
        for (const Index corner : sides_by_low_end[low]) {
            Index& edge = latest_edge_to[high_ends[corner]];
            if (edge == no_index || edge < first_from_here) {
                edge = count_of(edges.use_counts);
                edges.use_counts.push_back(0);
            }
            edges.of_corners[corner] = edge;
            ++edges.use_counts[edge];
        }
    }
    return edges;
}

} // namespace meshc
