#include "lib/process/simplify.h"

#include "lib/process/collapse_queue.h"
#include "lib/process/quadric_passes.h"

namespace meshc {
namespace {

/// The second stage starts at this many triangles. It is many times slower than the first.
constexpr std::size_t max_sampled_triangles = 64'000;

std::size_t count_card_triangles(const Simplification& state) {
    std::size_t count = 0;
    for (std::size_t corner = 0; corner < state.corner_points.size(); corner += 3)
        if (state.cards->card_of(state.corner_points[corner]) != no_index)
            ++count;
    return count;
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

    // Only the second stage can remove cards, so it gets them all.
    const std::size_t max_listed_triangles = max_sampled_triangles + count_card_triangles(state);
    if (state.triangles.size() > max_listed_triangles && state.samples.empty())
        run_quadric_passes(state, target_count, max_listed_triangles, max_errors);
    if (state.triangle_count > target_count && state.triangles.size() <= max_listed_triangles) {
        if (state.samples.empty())
            state.samples = sample_triangles(*state.surface, *state.visibility, state.triangles, state.corner_points,
                                             state.corner_wedges);
        run_collapse_queue(state, target_count, max_errors);
    }
    // Only crowded points are left to move, as where many faces are stacked in one place.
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
