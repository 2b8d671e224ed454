// Each pass finds the cheapest collapse of every point whose neighbourhood has changed, then applies the cheapest of
// those collapses that do not conflict. Only the selection runs on a single thread.
#include "lib/process/quadric_passes.h"

#include "formats/support/assert.h"
#include "formats/support/groups.h"
#include "formats/support/system/parallel.h"
#include "lib/process/edge_collapse.h"
#include "lib/process/triangle_corners.h"

#include <algorithm>
#include <bit>

namespace meshc {
namespace {

/// While more triangles than this remain, passes are coarse: each sorts less exactly and applies more collapses.
constexpr std::size_t max_triangles_for_fine_passes = 100'000;

// Costs are ordered by a counting sort on their leading bits, since positive floats order as their bit patterns do.
constexpr int float_exponent_bits = 8;
constexpr int float_mantissa_bits = 23;
constexpr int bucket_mantissa_bits = 4;
constexpr Index finite_bucket_count = 1U << (float_exponent_bits + bucket_mantissa_bits);
constexpr Index infinite_bucket = finite_bucket_count;

/// Costs in a fine bucket are within about 6 % of each other. Those in a coarse one share only their exponent, so are
/// within a factor of 2; the sort is stable, so that keeps nearby points together.
Index cost_bucket(float cost, bool coarse) {
    constexpr Index without_sign = finite_bucket_count - 1;
    constexpr Index mantissa_mask = (1U << bucket_mantissa_bits) - 1;
    const bool is_finite = cost < infinite_cost;
    if (!is_finite)
        return infinite_bucket;
    const Index leading_bits = std::bit_cast<std::uint32_t>(cost) >> (float_mantissa_bits - bucket_mantissa_bits);
    const Index bucket = leading_bits & without_sign;
    return coarse ? bucket & ~mantissa_mask : bucket;
}

/// A point's part in the collapses of one pass.
enum class PointRole : unsigned char {
    none,
    neighbour, ///< It shares a triangle with a source.
    target,
    source,
};

bool is_collapse_end(PointRole role) {
    return role == PointRole::target || role == PointRole::source;
}

class Simplifier {
public:
    Simplifier(Simplification& state, std::uint64_t target_count, std::span<const float> max_errors)
        : state_(state), target_count_(target_count), max_errors_(max_errors),
          triangle_area_(state.area / static_cast<float>(target_count)), point_count_(count_of(state.point_remap)),
          collapses_(point_count_), roles_(point_count_, PointRole::neighbour) {}

    /// Returns false if no point could move.
    bool run_pass() {
        MESHC_ASSERT(state_.triangle_count > target_count_);
        is_coarse_ = state_.triangles.size() > max_triangles_for_fine_passes;
        corners_by_point_ = group_by(state_.corner_points, point_count_);

        update_costs();
        select_collapses();
        const Array<Index> sources = selected_sources();
        apply_collapses(sources);
        remap_corners();
        remove_degenerate_triangles();
        return !sources.empty();
    }

private:
    /// Evaluates the points that had a role in the previous pass, and clears their roles.
    void update_costs() {
        parallel_ranges(point_count_, [&](Index begin, Index end) {
            PointCollapser collapser(state_, triangle_area_);
            for (Index point = begin; point < end; ++point) {
                if (roles_[point] == PointRole::none)
                    continue;
                roles_[point] = PointRole::none;
                const float max_error = max_errors_.empty() ? infinite_cost : max_errors_[point];
                collapser.select(point, corners_by_point_[point]);
                collapses_[point] = collapser.cheapest_collapse(max_error);
            }
        });
    }

    /// The points that can move, roughly cheapest first.
    Array<Index> sort_candidates() const {
        Array<Index> buckets(point_count_);
        parallel_for(point_count_,
                     [&](Index point) { buckets[point] = cost_bucket(collapses_[point].cost, is_coarse_); });
        Groups sorted = group_by(buckets, infinite_bucket + 1);
        sorted.members.resize(sorted.starts[infinite_bucket]);
        return std::move(sorted.members);
    }

    /// How far down the sorted candidates a pass goes. Many cheap collapses conflict and must wait for the next pass,
    /// so going far down would apply expensive ones before them.
    std::size_t max_rank(std::size_t candidate_count) const {
        const std::size_t excess = state_.triangle_count - target_count_;
        if (is_coarse_)
            return std::clamp(excess, candidate_count / 8, candidate_count * 2 / 3);
        return std::clamp(excess / 3, candidate_count / 256, candidate_count / 5);
    }

    void select_collapses() {
        const Array<Index> candidates = sort_candidates();
        const std::size_t last_rank = max_rank(candidates.size());
        bool any_selected = false;
        for (std::size_t rank = 0; rank < candidates.size(); ++rank) {
            if (state_.triangle_count <= target_count_)
                break;
            if (rank > last_rank && any_selected)
                break;
            if (try_select(candidates[rank]))
                any_selected = true;
        }
    }

    /// No point is an end of two collapses, so they can be applied in parallel. In a fine pass, no triangle has two
    /// sources either.
    bool conflicts(Index source, Index target) const {
        if (is_collapse_end(roles_[source]) || is_collapse_end(roles_[target]))
            return true;
        return !is_coarse_ && roles_[source] == PointRole::neighbour;
    }

    /// Selects the point's collapse, unless it conflicts with those already selected or would remove every triangle.
    bool try_select(Index source) {
        const Index target = collapses_[source].target;
        if (conflicts(source, target))
            return false;

        std::uint64_t removed_count = 0;
        for (const Index corner : corners_by_point_[source]) {
            const Index old_next = state_.corner_points[next_in_triangle(corner)];
            const Index old_previous = state_.corner_points[previous_in_triangle(corner)];
            const Index next = state_.point_remap[old_next];
            const Index previous = state_.point_remap[old_previous];
            if (next == previous)
                continue; // Another collapse of this pass removes the triangle.
            if (next == target || previous == target) {
                removed_count += state_.style_of(corner / 3).uses;
                continue;
            }
            // The cost accounts for flips only of the triangles as they were before this pass.
            const bool has_changed = next != old_next || previous != old_previous;
            if (has_changed && collapse_flips(source, target, next, previous))
                return false;
        }
        if (removed_count == state_.triangle_count)
            return false;

        state_.triangle_count -= removed_count;
        state_.point_remap[source] = target;
        assign_roles(source, target);
        return true;
    }

    /// Whether moving `source` onto `target` flips the triangle (source, next, previous).
    bool collapse_flips(Index source, Index target, Index next, Index previous) const {
        const Array<Vec3>& points = state_.surface->points;
        const Vec3 origin = points[source];
        return triangle_flips(points[next] - origin, points[previous] - origin, points[target] - origin);
    }

    void assign_roles(Index source, Index target) {
        for (const Index corner : corners_by_point_[source]) {
            for (const Index other : {next_in_triangle(corner), previous_in_triangle(corner)}) {
                PointRole& role = roles_[state_.corner_points[other]];
                role = std::max(role, PointRole::neighbour); // A source or a target keeps its role.
            }
        }
        roles_[source] = PointRole::source;
        roles_[target] = PointRole::target;
    }

    Array<Index> selected_sources() const {
        Array<Index> sources;
        for (Index point = 0; point < point_count_; ++point)
            if (roles_[point] == PointRole::source)
                sources.push_back(point);
        return sources;
    }

    void apply_collapses(std::span<const Index> sources) {
        parallel_ranges(sources.size(), [&](Index begin, Index end) {
            PointCollapser collapser(state_, triangle_area_);
            for (const Index source : sources.subspan(begin, end - begin)) {
                collapser.select(source, corners_by_point_[source]);
                collapser.collapse_onto(collapses_[source].target);
            }
        });
    }

    void remap_corners() {
        const std::span<Index> points = state_.corner_points;
        const std::span<Index> wedges = state_.corner_wedges;
        parallel_for(points.size(), [&](Index corner) {
            points[corner] = state_.point_remap[points[corner]];
            wedges[corner] = state_.wedge_remap[wedges[corner]];
        });
    }

    /// Compacts without a branch, which would often be mispredicted: every triangle is copied, and the next one
    /// overwrites it if it is degenerate.
    void remove_degenerate_triangles() {
        const std::span<Index> triangles = state_.triangles;
        const std::span<Index> points = state_.corner_points;
        const std::span<Index> wedges = state_.corner_wedges;
        std::size_t kept = 0;
        for (std::size_t triangle = 0; triangle < triangles.size(); ++triangle) {
            const Index a = points[3 * triangle];
            const Index b = points[3 * triangle + 1];
            const Index c = points[3 * triangle + 2];
            for (std::size_t corner = 0; corner < 3; ++corner) {
                points[3 * kept + corner] = points[3 * triangle + corner];
                wedges[3 * kept + corner] = wedges[3 * triangle + corner];
            }
            triangles[kept] = triangles[triangle];
            kept += static_cast<std::size_t>((a != b) & (b != c) & (c != a));
        }
        state_.triangles.resize(kept);
        state_.corner_points.resize(3 * kept);
        state_.corner_wedges.resize(3 * kept);
    }

    Simplification& state_;
    std::uint64_t target_count_;
    std::span<const float> max_errors_;
    float triangle_area_; ///< The mean, at the target count.
    Index point_count_;

    bool is_coarse_ = false;
    Groups corners_by_point_;
    Array<Collapse> collapses_; ///< The cheapest of each point.
    Array<PointRole> roles_;    ///< All start as neighbours, so that the first pass evaluates every point.
};

} // namespace

void run_quadric_passes(Simplification& state, std::uint64_t target_count, std::size_t handover_count,
                        std::span<const float> max_errors) {
    MESHC_ASSERT(state.samples.empty());
    Simplifier simplifier(state, target_count, max_errors);
    while (state.triangle_count > target_count && state.triangles.size() > handover_count) {
        const bool made_progress = simplifier.run_pass();
        if (!made_progress)
            break;
    }
}

} // namespace meshc
