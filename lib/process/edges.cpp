#include "lib/process/edges.h"

#include "formats/support/assert.h"
#include "formats/support/groups.h"
#include "lib/process/contracts.h"

#include <algorithm>

namespace meshc {
namespace {

/// For each corner, the lower and the higher point index of the side from it to the next corner.
struct SideEnds {
    Array<Index> low;  ///< The mesh's point count for a corner of a line or a point.
    Array<Index> high; ///< Not set for those corners.
};

SideEnds find_side_ends(const Mesh& mesh) {
    SideEnds ends;
    ends.low.assign(mesh.corner_count(), count_of(mesh.points));
    ends.high.resize(mesh.corner_count());
    for (Index face = 0; face < mesh.face_count(); ++face) {
        if (mesh.face_size(face) < 3)
            continue;
        for (Index corner = mesh.face_starts[face]; corner < mesh.face_starts[face + 1]; ++corner) {
            const Index from = mesh.corner_points[corner];
            const Index to = mesh.corner_points[mesh.next_corner(face, corner)];
            ends.low[corner] = std::min(from, to);
            ends.high[corner] = std::max(from, to);
        }
    }
    return ends;
}

} // namespace

Edges find_edges(const Mesh& mesh) {
    MESHC_ASSERT(array_sizes_agree(mesh));
    const Index point_count = count_of(mesh.points);
    const SideEnds ends = find_side_ends(mesh);
    const Groups corners_by_low_end = group_by(ends.low, point_count + 1); // The extra group is never visited.

    Edges edges;
    edges.of_corners.assign(mesh.corner_count(), no_index);
    // Edges are numbered in order of their low ends, so an entry left by an earlier low end is recognised by its value,
    // and this table never needs clearing.
    Array<Index> edge_by_high_end(point_count, no_index);
    for (Index low = 0; low < point_count; ++low) {
        const Index first_edge = count_of(edges.use_counts);
        for (const Index corner : corners_by_low_end[low]) {
            Index& edge = edge_by_high_end[ends.high[corner]];
            const bool is_new = edge == no_index || edge < first_edge;
            if (is_new) {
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
