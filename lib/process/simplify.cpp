#include "lib/process/simplify.h"

#include "formats/support/system/parallel.h"
#include "lib/process/collapse_queue.h"
#include "lib/process/live_surface.h"
#include "lib/process/quadric_passes.h"

#include <algorithm>

namespace meshc {
namespace {

/// The second stage starts at this many triangles. It is many times slower than the first.
constexpr std::size_t max_sampled_triangles = 64'000;

/// The triangles that the first stage cannot remove: those of cards, and those whose points are all locked.
std::size_t count_fixed_triangles(const Simplification& state) {
    const auto is_fixed = [&](Index point) {
        return state.surface->is_locked(point) || state.cards->card_of(point) != no_index;
    };
    std::size_t count = 0;
    for (std::size_t corner = 0; corner < state.corner_points.size(); corner += 3)
        if (std::ranges::all_of(std::span(&state.corner_points[corner], 3), is_fixed))
            ++count;
    return count;
}

/// Gives each point that the first stage removed to the triangle nearest to it, so that the second stage measures
/// distances from the original surface, and not from what the first left.
void anchor_removed_points(Simplification& state) {
    Array<Index> removed;
    for (Index point = 0; point < state.point_remap.size(); ++point)
        if (state.point_remap[point] != point)
            removed.push_back(point);
    if (removed.empty())
        return;

    const LiveSurface live(state);
    std::vector<NearPlace> places(removed.size());
    parallel_for(removed.size(), [&](Index index) {
        places[index] = live.find_nearer(anchor_at_point(*state.visibility, removed[index]), {}, {}, 0);
    });
    for (Index index = 0; index < removed.size(); ++index) {
        const auto [triangle, squared_distance] = places[index];
        if (triangle == no_index)
            continue;
        Anchor anchor = anchor_at_point(*state.visibility, removed[index]);
        anchor.squared_distance = squared_distance;
        state.samples[triangle].anchors.push_back(anchor);
        thin_anchors(state.samples[triangle].anchors);
    }
}

void start_sampling(Simplification& state) {
    state.samples =
        sample_triangles(*state.surface, *state.visibility, state.triangles, state.corner_points, state.corner_wedges);
    anchor_removed_points(state);
}

/// Makes each entry point directly at the end of its chain of collapses.
void flatten_remap(Array<Index>& remap) {
    for (Index& target : remap)
        while (remap[target] != target)
            target = remap[target];
}

} // namespace

void simplify(Simplification& state, std::uint64_t target_count, std::span<const float> max_errors) {
    MESHC_ASSERT(state.surface != nullptr);
    MESHC_ASSERT(state.point_remap.size() == state.surface->points.size());
    MESHC_ASSERT(state.point_quadrics.size() == state.surface->points.size());
    MESHC_ASSERT(state.wedge_remap.size() == state.surface->wedge_points.size());
    MESHC_ASSERT(state.wedge_quadrics.size() == state.surface->wedge_points.size());
    MESHC_ASSERT(state.corner_points.size() == 3 * state.triangles.size());
    MESHC_ASSERT(state.corner_wedges.size() == 3 * state.triangles.size());
    MESHC_ASSERT(target_count > 0);
    MESHC_ASSERT(max_errors.empty() || max_errors.size() == state.surface->points.size());
    const std::uint64_t initial_count = state.triangle_count;

    if (state.samples.empty()) {
        const std::size_t handover_count = max_sampled_triangles + count_fixed_triangles(state);
        if (state.triangles.size() > handover_count)
            run_quadric_passes(state, target_count, handover_count, max_errors);
        // If an error limit has stopped the first stage early, the second would take long and gain little. But only it
        // can remove cards.
        const bool is_worth_sampling = state.triangles.size() <= handover_count || !state.cards->points.empty();
        if (is_worth_sampling && state.triangle_count > target_count)
            start_sampling(state);
    }
    if (!state.samples.empty() && state.triangle_count > target_count)
        run_collapse_queue(state, target_count, max_errors);
    // The second stage leaves crowded points alone, as where many faces are stacked in one place. The first does not.
    if (state.triangle_count > target_count && max_errors.empty()) {
        state.samples.clear();
        run_quadric_passes(state, target_count, 0, max_errors);
    }
    flatten_remap(state.point_remap);
    flatten_remap(state.wedge_remap);

    MESHC_ASSERT(state.triangle_count <= initial_count);
    MESHC_ASSERT(state.triangle_count > 0 || initial_count == 0);
}

} // namespace meshc
