#include "lib/process/surface_distance.h"

#include "formats/support/assert.h"
#include "formats/support/groups.h"
#include "formats/support/system/parallel.h"
#include "lib/process/triangle_corners.h"

#include <array>

namespace meshc {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

/// Larger surfaces are sampled more sparsely.
constexpr std::size_t max_corners_for_dense_sampling = 600'000;

/// Widens the squared radius of a search, so that rounding cannot prune the nearest triangle.
constexpr float search_margin = 1.00001F;

/// Hidden places count this much, so that a camera very near a model, or inside it, gets them back.
constexpr float min_exposure = 0.01F;

/// A squared radius that ends a `BoxTree` search.
constexpr float stop_search = -1;

/// The point nearest to the origin on the segment from `start` to `start + edge`.
Vec3d nearest_on_segment(Vec3d start, Vec3d edge) {
    constexpr double min_squared_length = 1e-300; // Avoids dividing by zero.
    const double t = -glm::dot(start, edge) / std::max(squared_length(edge), min_squared_length);
    return start + edge * glm::clamp(t, 0.0, 1.0);
}

/// Whether `direction`, projected onto the plane of p and q, lies in the angle between them.
bool points_between(Vec3 direction, Vec3 p, Vec3 q) {
    const float along_p = glm::dot(direction, p);
    const float along_q = glm::dot(direction, q);
    const float p_dot_q = glm::dot(p, q);
    if (along_p * squared_length(q) < along_q * p_dot_q)
        return false;
    const bool is_beyond_p = along_q * squared_length(p) < along_p * p_dot_q;
    return !is_beyond_p;
}

void raise_atomically(std::atomic<float>& maximum, float value) {
    float current = maximum.load(std::memory_order_relaxed);
    while (value > current) {
        if (maximum.compare_exchange_weak(current, value))
            return;
    }
}

} // namespace

NearSurface::NearSurface(Array<Vec3> points, Array<Index> corners)
    : points_(std::move(points)), corners_(std::move(corners)), corners_by_point_(group_by(corners_, points_.size())),
      tree_(points_, corners_) {}

Vec3 NearSurface::nearest_on_triangle(Index triangle, Vec3 position) const {
    // The work is relative to `position`, which is therefore the origin.
    const std::array<Vec3d, 3> corners = {points_[corners_[3 * triangle]] - position,
                                          points_[corners_[3 * triangle + 1]] - position,
                                          points_[corners_[3 * triangle + 2]] - position};
    const Vec3d normal = area_vector(corners[0], corners[1], corners[2]);

    Vec3d nearest(infinity);
    for (std::size_t side = 0; side < 3; ++side) {
        const Vec3d start = corners[side];
        const Vec3d edge = corners[(side + 1) % 3] - start;
        const bool is_inside_edge = glm::dot(glm::cross(start, edge), normal) > 0;
        if (is_inside_edge)
            continue;
        const Vec3d on_edge = nearest_on_segment(start, edge);
        if (squared_length(on_edge) < squared_length(nearest))
            nearest = on_edge;
    }

    const bool is_inside_triangle = nearest.x == infinity;
    if (is_inside_triangle)
        nearest = normal * (glm::dot(corners[0], normal) / squared_length(normal));
    return position + Vec3(nearest);
}

Vec3 NearSurface::nearest(Vec3 position) const {
    MESHC_ASSERT(!empty());
    float best_squared = infinity;
    Index best_triangle = 0;
    tree_.search(position, infinity, [&](Index triangle) {
        const float squared = squared_length(nearest_on_triangle(triangle, position) - position);
        // A tie goes to the lower index, so that the result does not depend on the order of the search.
        const bool wins_tie = squared == best_squared && triangle < best_triangle;
        if (squared < best_squared || wins_tie) {
            best_squared = squared;
            best_triangle = triangle;
        }
        // At a hub, very many triangles can contain the position, and they all give the same result.
        return best_squared == 0 ? stop_search : best_squared * search_margin;
    });
    return nearest_on_triangle(best_triangle, position);
}

/// Measures distances to a surface. It is fastest when successive positions are close together.
class NearSurface::DistanceQuery {
public:
    explicit DistanceQuery(const NearSurface& surface) : surface_(surface) {}

    /// The squared distance to the surface. It stops at the first triangle within `squared_tolerance`, so a result that
    /// small is only an upper bound. `hint` is a point of the surface near the position, or `no_index`.
    /// It looks no farther than `squared_limit`, so a result beyond that is only an upper bound too.
    float squared_distance(Vec3 position, Index hint, float squared_tolerance, float squared_limit = infinity) {
        position_ = position;
        squared_tolerance_ = squared_tolerance;
        best_squared_ = infinity;

        // Cheapest first: the previous query's triangle, then those near the hint, then the tree.
        if (try_triangle(best_triangle_))
            return best_squared_;
        if (hint != no_index && walk_from(hint))
            return best_squared_;
        const auto squared_radius = [&] { return std::min(best_squared_, squared_limit) * search_margin; };
        surface_.tree_.search(position, squared_radius(), [&](Index triangle) {
            const bool is_near_enough = try_triangle(triangle);
            return is_near_enough ? stop_search : squared_radius();
        });
        return best_squared_;
    }

private:
    static constexpr std::size_t max_walk_steps = 4;
    static constexpr std::size_t max_corners_per_step = 16;

    /// Returns whether a triangle within the tolerance has now been found.
    bool try_triangle(Index triangle) {
        const float squared = squared_length(surface_.nearest_on_triangle(triangle, position_) - position_);
        if (squared < best_squared_) {
            best_squared_ = squared;
            best_triangle_ = triangle;
        }
        return best_squared_ <= squared_tolerance_;
    }

    /// Walks over the surface towards the position. Returns whether it found a triangle within the tolerance.
    bool walk_from(Index point) {
        for (std::size_t step = 0; step < max_walk_steps; ++step) {
            const Index corner = corner_facing_position(point);
            if (corner == no_index)
                return false;
            if (try_triangle(corner / 3))
                return true;
            point = nearer_neighbour(corner);
        }
        return false;
    }

    /// A corner at the point whose angle opens towards the position, or `no_index`.
    Index corner_facing_position(Index point) const {
        const std::span<const Index> corners = surface_.corners_by_point_[point];
        const Vec3 origin = surface_.points_[point];
        const Vec3 direction = position_ - origin;
        for (const Index corner : corners.first(std::min(corners.size(), max_corners_per_step))) {
            const Vec3 p = position_of(next_in_triangle(corner)) - origin;
            const Vec3 q = position_of(previous_in_triangle(corner)) - origin;
            if (points_between(direction, p, q))
                return corner;
        }
        return no_index;
    }

    /// Of the other two points of the corner's triangle, the one nearer to the position.
    Index nearer_neighbour(Index corner) const {
        const Index next = next_in_triangle(corner);
        const Index previous = previous_in_triangle(corner);
        const Vec3 origin = position_of(corner);
        const Vec3 direction = position_ - origin;
        const float next_squared = squared_length(direction - (position_of(next) - origin));
        const float previous_squared = squared_length(direction - (position_of(previous) - origin));
        return surface_.corners_[next_squared < previous_squared ? next : previous];
    }

    Vec3 position_of(Index corner) const { return surface_.points_[surface_.corners_[corner]]; }

    const NearSurface& surface_;
    Vec3 position_{};
    float squared_tolerance_ = 0;
    float best_squared_ = 0;
    Index best_triangle_ = 0;
};

NearSurface::SamplingPlan NearSurface::plan_sampling(const NearSurface& full, const NearSurface& reduced) {
    const bool is_dense = std::max(full.corners_.size(), reduced.corners_.size()) <= max_corners_for_dense_sampling;
    return {.full = {.triangle_centers = is_dense, .edge_midpoints = is_dense},
            .reduced = {.triangle_centers = true, .edge_midpoints = is_dense}};
}

template <class Visit>
void NearSurface::for_each_sample(Index point, const NearSurface& other, std::span<const Index> remap,
                                  Sampling sampling, const Visit& visit) const {
    const std::span<const Index> corners = corners_by_point_[point];
    if (corners.empty())
        return;
    const Index hint = remap.empty() ? no_index : remap[point];
    const Vec3 here = points_[point];
    const bool is_on_other = hint != no_index && here == other.points_[hint] && !other.corners_by_point_[hint].empty();
    if (!is_on_other)
        visit(here, hint);

    if (!sampling.triangle_centers && !sampling.edge_midpoints)
        return;
    for (const Index corner : corners) {
        const Vec3 next = points_[corners_[next_in_triangle(corner)]];
        const bool owns_center = corner % 3 == 0;
        if (sampling.triangle_centers && owns_center) {
            const Vec3 previous = points_[corners_[previous_in_triangle(corner)]];
            visit((here + next + previous) / 3.0F, hint);
        }
        if (sampling.edge_midpoints)
            visit((here + next) / 2.0F, hint);
    }
}

SurfaceDistances NearSurface::max_distances_to(const NearSurface& other, std::span<const Index> remap,
                                               Sampling sampling, const ExposureAt& exposure_at,
                                               SurfaceDistances lower_bounds) const {
    std::atomic<float> worst_squared = lower_bounds.worst * lower_bounds.worst;
    std::atomic<float> visible_squared = lower_bounds.visible * lower_bounds.visible;
    parallel_ranges(points_.size(), [&](Index begin, Index end) {
        DistanceQuery query(other);
        for (Index point = begin; point < end; ++point) {
            for_each_sample(point, other, remap, sampling, [&](Vec3 position, Index hint) {
                // The exact distance is needed only of a sample that raises a maximum.
                const float worst = worst_squared.load(std::memory_order_relaxed);
                const float visible = visible_squared.load(std::memory_order_relaxed);
                float squared = query.squared_distance(position, hint, worst);
                if (squared <= std::min(visible, worst))
                    return;
                const float exposure = exposure_at ? std::max(exposure_at(point, position), min_exposure) : 1;
                const float tolerance = std::min(worst, visible / (exposure * exposure) / search_margin);
                if (squared > tolerance && squared <= worst)
                    squared = query.squared_distance(position, hint, tolerance);
                if (squared <= tolerance)
                    return;
                raise_atomically(worst_squared, squared);
                raise_atomically(visible_squared, squared * exposure * exposure);
            });
        }
    });
    return {.worst = std::max(std::sqrt(worst_squared.load()), lower_bounds.worst),
            .visible = std::max(std::sqrt(visible_squared.load()), lower_bounds.visible)};
}

void NearSurface::flag_far_points(const NearSurface& other, std::span<const Index> remap, Sampling sampling,
                                  float max_distance, std::span<unsigned char> flags) const {
    const float max_squared = max_distance * max_distance;
    Array<unsigned char> is_far(points_.size(), 0);
    parallel_ranges(points_.size(), [&](Index begin, Index end) {
        DistanceQuery query(other);
        for (Index point = begin; point < end; ++point) {
            for_each_sample(point, other, remap, sampling, [&](Vec3 position, Index hint) {
                if (is_far[point] == 0 &&
                    query.squared_distance(position, hint, max_squared, max_squared) > max_squared)
                    is_far[point] = 1;
            });
        }
    });

    for (Index corner = 0; corner < corners_.size(); ++corner) {
        if (is_far[corners_[corner]] == 0)
            continue;
        for (const Index each : {corner, next_in_triangle(corner), previous_in_triangle(corner)})
            flags[remap[corners_[each]]] = 1;
    }
}

SurfaceDistances NearSurface::distances_between(const NearSurface& full, const NearSurface& reduced,
                                                std::span<const Index> remap, const ExposureAt& exposure_at,
                                                SurfaceDistances lower_bounds) {
    MESHC_ASSERT(0 <= lower_bounds.visible && lower_bounds.visible <= lower_bounds.worst);
    MESHC_ASSERT(remap.empty() || remap.size() == full.points_.size());
    MESHC_ASSERT(remap.empty() || remap.size() == reduced.points_.size());
    if (full.empty() || reduced.empty())
        return lower_bounds;
    const SamplingPlan plan = plan_sampling(full, reduced);
    const SurfaceDistances from_full = full.max_distances_to(reduced, remap, plan.full, exposure_at, lower_bounds);
    return reduced.max_distances_to(full, remap, plan.reduced, exposure_at, from_full);
}

Array<unsigned char> NearSurface::find_far_points(const NearSurface& full, const NearSurface& reduced,
                                                  std::span<const Index> remap, float max_distance) {
    MESHC_ASSERT(!full.empty() && !reduced.empty());
    MESHC_ASSERT(remap.size() == full.points_.size());
    MESHC_ASSERT(remap.size() == reduced.points_.size());
    const SamplingPlan plan = plan_sampling(full, reduced);
    Array<unsigned char> flags(remap.size(), 0);
    full.flag_far_points(reduced, remap, plan.full, max_distance, flags);
    reduced.flag_far_points(full, remap, plan.reduced, max_distance, flags);
    return flags;
}

} // namespace meshc
