#include "lib/process/live_surface.h"

#include "lib/process/barycentric.h"

#include <algorithm>

namespace meshc {
namespace {

/// Bounds a search among long triangles, whose boxes all overlap.
constexpr Index max_searched_triangles = 96;

} // namespace

float squared_anchor_distance(const WedgeSurface& surface, const Anchor& anchor, std::span<const Index, 3> points,
                              float bound) {
    const Vec3 origin = surface.points[points[0]];
    const Vec3 offset = anchor.position - origin;
    const Vec3 first = surface.points[points[1]] - origin;
    const Vec3 second = surface.points[points[2]] - origin;
    const Vec3 weights = nearest_weights(offset, first, second);
    float squared = squared_length(first * weights.y + second * weights.z - offset);
    for (const Array<Vec3>& posed : surface.poses) {
        if (squared > bound)
            break;
        const Vec3 original = place_on_triangle(posed, anchor.points, anchor.weights);
        squared = std::max(squared, squared_length(place_on_triangle(posed, points, weights) - original));
    }
    return squared;
}

LiveSurface::LiveSurface(Simplification& state)
    : state_(state), is_removed_(state.triangles.size()), live_count_(state.triangles.size()),
      first_corners_(state.point_remap.size(), no_index), corner_counts_(state.point_remap.size(), 0),
      next_corners_(state.corner_points.size()), previous_corners_(state.corner_points.size()) {
    for (Index corner = 0; corner < state.corner_points.size(); ++corner)
        link(corner);
    refresh_index();
}

void LiveSurface::link(Index corner) {
    const Index point = state_.corner_points[corner];
    const Index next = std::exchange(first_corners_[point], corner);
    next_corners_[corner] = next;
    previous_corners_[corner] = no_index;
    if (next != no_index)
        previous_corners_[next] = corner;
    ++corner_counts_[point];
}

void LiveSurface::unlink(Index corner) {
    const Index point = state_.corner_points[corner];
    const Index next = next_corners_[corner];
    const Index previous = previous_corners_[corner];
    if (next != no_index)
        previous_corners_[next] = previous;
    if (previous != no_index)
        next_corners_[previous] = next;
    else
        first_corners_[point] = next;
    --corner_counts_[point];
}

void LiveSurface::list_corners(Index point, std::vector<Index>& corners) const {
    for (Index corner = first_corners_[point]; corner != no_index; corner = next_corners_[corner])
        corners.push_back(corner);
}

void LiveSurface::move_corner(Index corner, Index point, Index wedge) {
    unlink(corner);
    state_.corner_points[corner] = point;
    state_.corner_wedges[corner] = wedge;
    link(corner);
}

void LiveSurface::remove_triangle(Index triangle) {
    for (Index corner = 3 * triangle; corner < 3 * triangle + 3; ++corner)
        unlink(corner);
    is_removed_[triangle] = true;
    --live_count_;
    state_.triangle_count -= state_.style_of(triangle).uses;
    state_.samples[triangle] = {};
}

NearPlace LiveSurface::find_nearer(const Anchor& anchor, NearPlace nearest, std::span<const Index> excluded,
                                   float squared_enough) const {
    Index searched_count = 0;
    tree_->search(anchor.position, nearest.squared_distance, [&](Index item) {
        const Index triangle = tree_triangles_[item];
        if (is_removed_[triangle])
            return nearest.squared_distance;
        const std::span<const Index, 3> points = points_of(triangle);
        if (std::find_first_of(points.begin(), points.end(), excluded.begin(), excluded.end()) != points.end())
            return nearest.squared_distance;
        const float squared = squared_anchor_distance(*state_.surface, anchor, points, nearest.squared_distance);
        if (squared < nearest.squared_distance)
            nearest = {triangle, squared};
        const bool is_done = ++searched_count == max_searched_triangles || nearest.squared_distance <= squared_enough;
        return is_done ? -1 : nearest.squared_distance;
    });
    return nearest;
}

void LiveSurface::refresh_index() {
    const bool is_fresh = tree_ && 5 * live_count_ > 4 * tree_triangles_.size();
    if (is_fresh)
        return;
    tree_triangles_.clear();
    Array<Index> corner_points;
    for (Index triangle = 0; triangle < is_removed_.size(); ++triangle) {
        if (is_removed_[triangle])
            continue;
        tree_triangles_.push_back(triangle);
        append(corner_points, points_of(triangle));
    }
    tree_.emplace(state_.surface->points, corner_points);
}

void LiveSurface::compact() {
    Index kept = 0;
    for (Index triangle = 0; triangle < is_removed_.size(); ++triangle) {
        if (is_removed_[triangle])
            continue;
        state_.triangles[kept] = state_.triangles[triangle];
        std::swap(state_.samples[kept], state_.samples[triangle]);
        for (Index side = 0; side < 3; ++side) {
            state_.corner_points[3 * kept + side] = state_.corner_points[3 * triangle + side];
            state_.corner_wedges[3 * kept + side] = state_.corner_wedges[3 * triangle + side];
        }
        ++kept;
    }
    state_.triangles.resize(kept);
    state_.samples.resize(kept);
    state_.corner_points.resize(3 * std::size_t{kept});
    state_.corner_wedges.resize(3 * std::size_t{kept});
}

} // namespace meshc
