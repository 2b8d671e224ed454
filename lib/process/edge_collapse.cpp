// A cost is a squared distance times the area that it applies to. Its terms are the position error, the attribute
// error, and penalties for tearing a seam and for flipping a triangle.
#include "lib/process/edge_collapse.h"

#include "lib/process/triangle_corners.h"

#include <algorithm>

namespace meshc {
namespace {

// These weights convert the other terms to squared distances. They were tuned on real models, against the error
// measures that docs/lod.md describes.

/// The squared distance that equals an attribute error of 1, as a fraction of the mean triangle area at the target.
constexpr float attribute_weight = 0.1F;
/// The same for giving a wedge the values of another UV island or material.
constexpr float tear_weight = 0.6F;
/// The same for flipping a triangle.
constexpr float flip_weight = 0.6F;
/// The same for thinning a pole away.
constexpr float area_loss_weight = 0.05F;
/// Multiplies the squared length of the edge, so that flat areas are thinned evenly.
constexpr float edge_length_weight = 5e-6F;

/// Multiplies the cost at a hidden point, beside 1 at an exposed one.
constexpr float hidden_weight = 0.01F;

/// Past this attribute error, the cost grows linearly rather than quadratically.
constexpr float linear_attribute_error = 0.2F;

/// A quadric's estimate of a squared distance may be this many times the limit. It is often too high.
constexpr float squared_error_slack = 4;

/// Bounds the neighbours, wedges and corners examined at a point of high valence, such as the tip of a cone.
constexpr std::size_t max_candidates = 24;

std::span<const Index> first_candidates(std::span<const Index> all) {
    return all.first(std::min(all.size(), max_candidates));
}

/// A wedge that could replace another.
struct WedgeMatch {
    Index wedge;
    bool tears; ///< It belongs to another island.
    float error;

    bool is_better_than(const WedgeMatch& other) const {
        if (tears != other.tears)
            return !tears;
        return error < other.error;
    }
};

} // namespace

bool triangle_flips(Vec3 p, Vec3 q, Vec3 step) {
    constexpr double min_squared_cosine = 0.06;
    const Vec3d before = glm::cross(p, q);
    const Vec3d after = glm::cross(p - step, q - step);
    const double dot = glm::dot(before, after);
    return dot <= 0 || dot * dot < min_squared_cosine * squared_length(before) * squared_length(after);
}

void PointCollapser::select(Index point, std::span<const Index> corners) {
    point_ = point;
    corners_ = corners;

    // Most points have a single wedge. Skipping consecutive repeats spares them the sort.
    wedges_.clear();
    for (const Index corner : corners) {
        const Index wedge = state_.corner_wedges[corner];
        if (wedges_.empty() || wedges_.back() != wedge)
            wedges_.push_back(wedge);
    }
    if (wedges_.size() > 1) {
        std::sort(wedges_.begin(), wedges_.end());
        wedges_.erase(std::unique(wedges_.begin(), wedges_.end()), wedges_.end());
    }
}

Collapse PointCollapser::cheapest_collapse(float max_error) {
    Collapse best{.cost = infinite_cost, .target = no_index};
    const bool is_locked = surface_.is_locked(point_) || max_error < 0 || state_.cards->card_of(point_) != no_index;
    if (is_locked || corners_.empty())
        return best;

    find_neighbours();
    for (Neighbour& neighbour : neighbours_)
        neighbour.cost = position_cost(neighbour, max_error);

    // Each term is slower to compute than the one before, and none is negative. So only the neighbour that is cheapest
    // so far gets its next term, until none can beat the best complete cost.
    const auto by_cost = [](const Neighbour& a, const Neighbour& b) { return a.cost < b.cost; };
    for (;;) {
        Neighbour& cheapest = *std::min_element(neighbours_.begin(), neighbours_.end(), by_cost);
        const bool can_improve = cheapest.cost < best.cost;
        if (!can_improve)
            break;

        if (!cheapest.has_attribute_cost) {
            for (const Index wedge : wedges_) {
                const Collapse wedge_collapse = cheapest_wedge_collapse(wedge, cheapest.point, cheapest.wedge);
                cheapest.cost += cheapest.per_triangle(wedge_collapse.cost);
            }
            cheapest.has_attribute_cost = true;
            continue;
        }

        const float flip_cost = flip_weight * triangle_area_ * flipped_area(cheapest.point);
        const float loss_cost = area_loss_weight * triangle_area_ * lost_extent(cheapest.point);
        const float cost = cheapest.cost + cheapest.per_triangle(flip_cost + loss_cost);
        if (cost < best.cost)
            best = {.cost = cost, .target = cheapest.point};
        cheapest.cost = infinite_cost; // Takes it out of the search.
    }

    best.cost = weigh_by_importance(best.cost, surface_.importance[point_]);
    best.cost *= state_.point_exposures[point_] + hidden_weight;
    return best;
}

void PointCollapser::list_collapses(float max_error, std::vector<Collapse>& collapses) {
    find_neighbours();
    collapses.clear();
    for (const Neighbour& neighbour : neighbours_) {
        // The estimate is far too high on a sliver, and a short step cannot do much harm.
        const bool is_short = squared_length(step_to(neighbour.point)) <= max_error * max_error;
        float cost = position_cost(neighbour, is_short ? infinite_cost : max_error);
        if (cost == infinite_cost)
            continue;
        for (const Index wedge : wedges_)
            cost += neighbour.per_triangle(cheapest_wedge_collapse(wedge, neighbour.point, neighbour.wedge).cost);
        collapses.push_back({.cost = cost < infinite_cost ? cost : infinite_cost, .target = neighbour.point});
    }
    std::sort(collapses.begin(), collapses.end(), [](const Collapse& a, const Collapse& b) {
        return std::pair(a.cost, a.target) < std::pair(b.cost, b.target);
    });
}

Index PointCollapser::replacement_of(Index wedge, Index target) const {
    const std::span<const Index> candidates = state_.wedges_by_point[target];
    if (candidates.size() == 1)
        return candidates[0];
    return cheapest_wedge_collapse(wedge, target, shared_wedge_at(target)).target;
}

void PointCollapser::collapse_onto(Index target) {
    const Index shared_wedge = shared_wedge_at(target);
    const Vec3 step = step_to(target);
    for (const Index wedge : wedges_) {
        const Index replacement = cheapest_wedge_collapse(wedge, target, shared_wedge).target;
        state_.wedge_remap[wedge] = replacement;

        // Values from another island say nothing about the right values on this one.
        if (surface_.wedge_islands[wedge] != surface_.wedge_islands[replacement])
            continue;
        state_.wedge_quadrics[replacement].merge(state_.wedge_quadrics[wedge], step, surface_.wedge_values[wedge],
                                                 surface_.wedge_values[replacement]);
    }
    state_.point_quadrics[target].merge(state_.point_quadrics[point_], step);
    state_.point_exposures[target] = std::max(state_.point_exposures[target], state_.point_exposures[point_]);
}

void PointCollapser::find_neighbours() {
    neighbours_.clear();
    for (const Index corner : corners_) {
        add_neighbour(next_in_triangle(corner));
        add_neighbour(previous_in_triangle(corner));
    }
}

/// Counts a triangle as shared with the point at `corner`.
inline void PointCollapser::add_neighbour(Index corner) {
    const Index point = state_.corner_points[corner];
    for (Neighbour& known : neighbours_) {
        if (known.point == point) {
            ++known.shared_triangles;
            return;
        }
    }
    if (neighbours_.size() < max_candidates)
        neighbours_.push_back({.point = point, .wedge = state_.corner_wedges[corner], .shared_triangles = 1});
}

/// The neighbour's wedge in the first triangle that it shares with the point.
Index PointCollapser::shared_wedge_at(Index neighbour) const {
    for (const Index corner : corners_)
        for (const Index other : {next_in_triangle(corner), previous_in_triangle(corner)})
            if (state_.corner_points[other] == neighbour)
                return state_.corner_wedges[other];
    return no_index;
}

inline float PointCollapser::position_cost(const Neighbour& neighbour, float max_error) const {
    const Quadric& quadric = state_.point_quadrics[point_];
    const Vec3 step = step_to(neighbour.point);
    const float error = std::max(quadric.error(step), 0.0F); // Rounding can make it negative.
    if (error > squared_error_slack * max_error * max_error * quadric.area)
        return infinite_cost;
    const float length_cost = edge_length_weight * quadric.area * squared_length(step);
    return neighbour.per_triangle(error + length_cost);
}

/// Chooses the wedge at the point `neighbour` that best replaces `wedge`. `shared_wedge` is always a candidate.
Collapse PointCollapser::cheapest_wedge_collapse(Index wedge, Index neighbour, Index shared_wedge) const {
    const AttributeQuadric& quadric = state_.wedge_quadrics[wedge];
    const Vec3 step = step_to(neighbour);
    const Index island = surface_.wedge_islands[wedge];

    WedgeMatch best{.wedge = shared_wedge, .tears = true, .error = infinite_cost};
    const auto consider = [&](Index other) {
        const float error = quadric.error(step, surface_.wedge_values[wedge], surface_.wedge_values[other]);
        const bool tears = surface_.wedge_islands[other] != island;
        const WedgeMatch match{.wedge = other, .tears = tears, .error = std::max(error, 0.0F)};
        if (match.is_better_than(best))
            best = match;
    };
    const std::span<const Index> candidates = state_.wedges_by_point[neighbour];
    for (const Index candidate : first_candidates(candidates))
        consider(candidate);
    if (candidates.size() > max_candidates)
        consider(shared_wedge);

    const float area = quadric.squares.area;
    if (best.tears) {
        // A tear distorts the triangles as they are now, which may be far larger than the wedge's original area.
        const float tear_cost = tear_weight * (area + current_area(wedge));
        return {.cost = triangle_area_ * tear_cost, .target = best.wedge};
    }
    const float softened_error = std::min(best.error, linear_attribute_error * std::sqrt(best.error * area));
    const float attribute_cost = std::min(attribute_weight * softened_error, tear_weight * area);
    return {.cost = triangle_area_ * attribute_cost, .target = best.wedge};
}

/// The area of the point's remaining triangles that use this wedge.
float PointCollapser::current_area(Index wedge) const {
    float area = 0;
    for (const Index corner : first_candidates(corners_)) {
        if (state_.corner_wedges[corner] != wedge)
            continue;
        const Vec3 p = step_to(state_.corner_points[next_in_triangle(corner)]);
        const Vec3 q = step_to(state_.corner_points[previous_in_triangle(corner)]);
        area += glm::length(glm::cross(p, q)) / 2;
    }
    return area;
}

/// The area, before plus after, of the triangles that a collapse onto `target` would flip.
float PointCollapser::flipped_area(Index target) const {
    const Vec3 step = step_to(target);
    float area = 0;
    for (const Index corner : corners_) {
        const Index next = state_.corner_points[next_in_triangle(corner)];
        const Index previous = state_.corner_points[previous_in_triangle(corner)];
        const bool is_removed = next == target || previous == target;
        if (is_removed)
            continue;
        const Vec3 p = step_to(next);
        const Vec3 q = step_to(previous);
        if (!triangle_flips(p, q, step))
            continue;
        const float twice_area_before = glm::length(glm::cross(p, q));
        const float twice_area_after = glm::length(glm::cross(p - step, q - step));
        area += (twice_area_before + twice_area_after) / 2;
    }
    return area;
}

/// The squared length of the point's longest edge, times the square of the share of its triangles' area that a collapse
/// onto `target` would lose. A pole or a wire vanishes in steps too short for its quadrics to notice.
float PointCollapser::lost_extent(Index target) const {
    if (state_.point_quadrics[point_].is_nearly_planar())
        return 0;
    const Vec3 step = step_to(target);
    float before = 0;
    float after = 0;
    float longest = 0;
    for (const Index corner : corners_) {
        const Vec3 p = step_to(state_.corner_points[next_in_triangle(corner)]);
        const Vec3 q = step_to(state_.corner_points[previous_in_triangle(corner)]);
        before += glm::length(glm::cross(p, q));
        after += glm::length(glm::cross(p - step, q - step));
        longest = std::max({longest, squared_length(p), squared_length(q)});
    }
    const float lost_share = after < before ? 1 - after / before : 0;
    return longest * lost_share * lost_share;
}

} // namespace meshc
