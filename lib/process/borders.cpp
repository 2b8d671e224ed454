#include "lib/process/borders.h"

#include "lib/process/triangle_corners.h"

#include <algorithm>

namespace meshc {

std::vector<bool> find_border_points(const WedgeSurface& surface) {
    const Array<Index> corner_points = remapped(surface.corner_wedges, surface.wedge_points);
    const Groups corners_by_point = group_by(corner_points, surface.points.size());
    std::vector<bool> is_on_border(surface.points.size());
    std::vector<std::pair<Index, Index>> edges; // The far end of an edge, and the third point of a triangle on it.
    for (Index point = 0; point < surface.points.size(); ++point) {
        edges.clear();
        for (const Index corner : corners_by_point[point]) {
            const Index next = corner_points[next_in_triangle(corner)];
            const Index previous = corner_points[previous_in_triangle(corner)];
            edges.emplace_back(next, previous);
            edges.emplace_back(previous, next);
        }
        std::sort(edges.begin(), edges.end());
        edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
        for (std::size_t at = 0; at < edges.size(); ++at) {
            const bool repeats_previous = at > 0 && edges[at - 1].first == edges[at].first;
            const bool repeats_next = at + 1 < edges.size() && edges[at + 1].first == edges[at].first;
            if (!repeats_previous && !repeats_next)
                is_on_border[point] = true;
        }
    }
    return is_on_border;
}

} // namespace meshc
