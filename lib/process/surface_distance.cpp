#include "lib/process/surface_distance.h"

#include "formats/support/system/parallel.h"
#include "lib/process/triangle_corners.h"

#include <array>

namespace meshc {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();
constexpr std::size_t most_corners_for_edges = 600'000;

std::vector<Box> boxes_of(const Array<Vec3>& points, const Array<Index>& corners) {
    std::vector<Box> boxes(corners.size() / 3);
    parallel_for(boxes.size(), [&](Index triangle) {
        for (Index corner = 3 * triangle; corner < 3 * triangle + 3; ++corner)
            boxes[triangle].add(points[corners[corner]]);
    });
    return boxes;
}

} // namespace

NearSurface::NearSurface(Array<Vec3> points, Array<Index> corners)
    : points_(std::move(points)), corners_(std::move(corners)), corners_by_point_(group_by(corners_, points_.size())),
      tree_(boxes_of(points_, corners_)) {}

Vec3 NearSurface::nearest_on(Index triangle, Vec3 point) const {
    const std::array<Vec3d, 3> at = {points_[corners_[3 * triangle]] - point,
                                     points_[corners_[3 * triangle + 1]] - point,
                                     points_[corners_[3 * triangle + 2]] - point};
    const Vec3d normal = area_vector(at[0], at[1], at[2]);
    Vec3d nearest(infinity);
    for (std::size_t side = 0; side < 3; ++side) {
        const Vec3d from = at[side], along = at[(side + 1) % 3] - from;
        if (glm::dot(glm::cross(from, along), normal) > 0)
            continue; // The point lies on the inner side of this edge.
        const Vec3d on_edge =
            from + along * glm::clamp(-glm::dot(from, along) / std::max(squared_length(along), 1e-300), 0.0, 1.0);
        nearest = squared_length(on_edge) < squared_length(nearest) ? on_edge : nearest;
    }
    return point + Vec3(nearest.x != infinity ? nearest : normal * (glm::dot(at[0], normal) / squared_length(normal)));
}

Vec3 NearSurface::nearest(Vec3 point) const {
    std::pair<float, Index> best{infinity, 0};
    tree_.search(point, infinity, [&](Index triangle) {
        best = std::min(best, {squared_length(nearest_on(triangle, point) - point), triangle});
        return best.first * 1.001F;
    });
    return nearest_on(best.second, point);
}

/// Measures places that follow one another closely.
class NearSurface::Probe {
public:
    explicit Probe(const NearSurface& surface) : surface_(surface) {}

    /// The squared distance to the surface, or to the first triangle found for which that is at most `enough`.
    /// `start` is a point of the surface near the place, or `no_index`.
    float measure(Vec3 place, Index start, float enough) {
        place_ = place;
        enough_ = enough;
        least_ = infinity;
        if (!try_triangle(latest_) && (start == no_index || !walk_from(start)))
            surface_.tree_.search(place, least_ * 1.001F,
                                  [&](Index triangle) { return try_triangle(triangle) ? -1 : least_ * 1.001F; });
        return least_;
    }

private:
    static constexpr std::size_t most_steps = 4, most_in_a_fan = 16;

    bool try_triangle(Index triangle) {
        if (const float squared = squared_length(surface_.nearest_on(triangle, place_) - place_); squared < least_)
            std::tie(least_, latest_) = std::pair(squared, triangle);
        return least_ <= enough_;
    }

    /// Tries the triangle round a point that opens towards the place, and goes on from its nearer far corner.
    bool walk_from(Index point) {
        const Array<Vec3>& points = surface_.points_;
        for (std::size_t step = 0; step < most_steps; ++step) {
            const std::span<const Index> fan = surface_.corners_by_point_[point];
            const Vec3 here = points[point], way = place_ - here;
            Index onward = no_index;
            for (const Index corner : fan.first(std::min(fan.size(), most_in_a_fan))) {
                const Index ahead = surface_.corners_[next(corner)], behind = surface_.corners_[next(next(corner))];
                const Vec3 p = points[ahead] - here, q = points[behind] - here;
                const float along_p = glm::dot(way, p), along_q = glm::dot(way, q), shared = glm::dot(p, q);
                if (along_p * squared_length(q) < along_q * shared || along_q * squared_length(p) < along_p * shared)
                    continue;
                if (try_triangle(corner / 3))
                    return true;
                onward = squared_length(way - p) < squared_length(way - q) ? ahead : behind;
                break;
            }
            if ((point = onward) == no_index)
                break;
        }
        return false;
    }

    const NearSurface& surface_;
    Vec3 place_{};
    float enough_ = 0;
    float least_ = 0;
    Index latest_ = 0;
};

std::pair<NearSurface::Samples, NearSurface::Samples> NearSurface::samples_for(const NearSurface& full,
                                                                               const NearSurface& reduced) {
    if (std::max(full.corners_.size(), reduced.corners_.size()) > most_corners_for_edges)
        return {Samples::points, Samples::and_centers};
    return {Samples::and_edges, Samples::and_edges};
}

template <class Visit>
void NearSurface::sample(Index point, const NearSurface& other, std::span<const Index> fates, Samples samples,
                         const Visit& visit) const {
    const Index start = fates.empty() ? no_index : fates[point];
    const Vec3 here = points_[point];
    const bool is_shared = start != no_index && here == other.points_[start] && !other.corners_by_point_[start].empty();
    if (!is_shared && !corners_by_point_[point].empty())
        visit(here, start);
    for (const Index corner : samples == Samples::points ? std::span<const Index>() : corners_by_point_[point]) {
        const Vec3 ahead = points_[corners_[next(corner)]];
        if (corner % 3 == 0)
            visit((here + ahead + points_[corners_[corner + 2]]) / 3.0F, start);
        if (samples == Samples::and_edges)
            visit((here + ahead) / 2.0F, start);
    }
}

float NearSurface::farthest_from(const NearSurface& other, std::span<const Index> fates, Samples samples,
                                 float at_least) const {
    std::atomic<float> worst = at_least * at_least;
    parallel_runs(points_.size(), [&](Index begin, Index end) {
        Probe probe(other);
        for (Index point = begin; point < end; ++point)
            sample(point, other, fates, samples, [&](Vec3 place, Index start) {
                float so_far = worst.load(std::memory_order_relaxed);
                const float squared = probe.measure(place, start, so_far);
                while (squared > so_far && !worst.compare_exchange_weak(so_far, squared)) {
                }
            });
    });
    return std::sqrt(worst.load());
}

float NearSurface::distance_between(const NearSurface& full, const NearSurface& reduced, std::span<const Index> fates) {
    if (full.empty() || reduced.empty())
        return 0;
    const auto [outward, inward] = samples_for(full, reduced);
    return reduced.farthest_from(full, fates, inward, full.farthest_from(reduced, fates, outward, 0));
}

Array<unsigned char> NearSurface::strays(const NearSurface& full, const NearSurface& reduced,
                                         std::span<const Index> fates, float limit) {
    Array<unsigned char> strays(fates.size(), 0);
    const auto mark = [&](const NearSurface& own, const NearSurface& other, Samples samples) {
        Array<unsigned char> is_far(fates.size(), 0);
        parallel_runs(fates.size(), [&](Index begin, Index end) {
            Probe probe(other);
            for (Index point = begin; point < end; ++point)
                own.sample(point, other, fates, samples, [&](Vec3 place, Index start) {
                    if (probe.measure(place, start, limit * limit) > limit * limit)
                        is_far[point] = 1;
                });
        });
        for (Index corner = 0; corner < own.corners_.size(); ++corner)
            if (is_far[own.corners_[corner]] != 0)
                for (const Index each : {corner, next(corner), next(next(corner))})
                    strays[fates[own.corners_[each]]] = 1;
    };
    const auto [outward, inward] = samples_for(full, reduced);
    mark(full, reduced, outward);
    mark(reduced, full, inward);
    return strays;
}

} // namespace meshc
