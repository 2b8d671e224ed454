// The queue is lazy: a collapse changes the costs of the points round it, but each is measured again only when it comes
// to the front. That takes half the time, and the results are nearly as good.
#include "lib/process/collapse_queue.h"

#include "formats/support/system/parallel.h"
#include "lib/process/sampled_collapse.h"

#include <algorithm>
#include <set>

namespace meshc {
namespace {

/// A point with more corners, such as the tip of a cone, waits until its neighbours have taken some away.
constexpr Index max_moved_corners = 48;

/// A point goes back into the queue if its cost has grown by more than this factor.
constexpr float max_cost_growth = 1.1F;

constexpr std::size_t points_per_task = 512;

struct QueuedPoint {
    float cost;
    Index point;

    bool operator<(const QueuedPoint& other) const {
        return cost != other.cost ? cost < other.cost : point < other.point;
    }
};

class CollapseQueue {
public:
    CollapseQueue(Simplification& state, std::uint64_t target_count, std::span<const float> max_errors)
        : state_(state), target_count_(target_count), max_errors_(max_errors),
          triangle_area_(state.area / static_cast<float>(target_count)), live_(state),
          collapser_(state, live_, triangle_area_), is_queued_(state.point_remap.size()) {}

    void run() {
        // A point that could not move may be able to once distant ones have, so an empty queue is filled again.
        std::uint64_t previous_count = 0;
        while (state_.triangle_count != previous_count && !is_done()) {
            previous_count = state_.triangle_count;
            fill();
            while (!queue_.empty() && !is_done())
                take_cheapest();
        }
        live_.compact();
    }

private:
    bool is_done() const { return state_.triangle_count <= target_count_; }

    /// Selects the point in the collapser, and finds its cheapest collapse. A card's first point acts for the card.
    Collapse evaluate(Index point, SampledCollapser& collapser) const {
        const Collapse none{.cost = infinite_cost, .target = no_index};
        std::span<const Index> sources(&point, 1);
        if (const Index card = state_.cards->card_of(point); card != no_index)
            sources = state_.cards->points[card];
        if (sources[0] != point || live_.corner_count(point) == 0 || live_.corner_count(point) > max_moved_corners)
            return none;

        float importance = 0;
        float max_error = infinite_cost;
        for (const Index source : sources) {
            if (state_.surface->is_locked(source))
                return none;
            importance = std::max(importance, state_.surface->importance[source]);
            if (!max_errors_.empty())
                max_error = std::min(max_error, max_errors_[source]);
        }
        if (max_error < 0)
            return none;
        collapser.select(sources, max_error);
        Collapse collapse = collapser.cheapest_collapse();
        collapse.cost = weigh_by_importance(collapse.cost, importance);
        return collapse;
    }

    void enqueue(Index point, float cost) {
        is_queued_[point] = cost < infinite_cost;
        if (is_queued_[point])
            queue_.insert({.cost = cost, .point = point});
    }

    void fill() {
        Array<float> costs(is_queued_.size());
        parallel_tasks((costs.size() + points_per_task - 1) / points_per_task, [&](Index task) {
            SampledCollapser collapser(state_, live_, triangle_area_);
            const std::size_t end = std::min(costs.size(), (task + 1) * points_per_task);
            for (std::size_t point = task * points_per_task; point < end; ++point)
                costs[point] = evaluate(static_cast<Index>(point), collapser).cost;
        });
        for (Index point = 0; point < costs.size(); ++point)
            enqueue(point, costs[point]);
    }

    void take_cheapest() {
        const QueuedPoint cheapest = *queue_.begin();
        queue_.erase(queue_.begin());
        const Collapse collapse = evaluate(cheapest.point, collapser_);
        const bool is_still_cheap = collapse.cost < infinite_cost && collapse.cost <= max_cost_growth * cheapest.cost;
        if (!is_still_cheap) {
            enqueue(cheapest.point, collapse.cost);
            return;
        }

        collapser_.collapse_onto(collapse.target, changed_points_);
        live_.refresh_index();
        std::sort(changed_points_.begin(), changed_points_.end());
        changed_points_.erase(std::unique(changed_points_.begin(), changed_points_.end()), changed_points_.end());
        for (const Index point : changed_points_)
            if (!is_queued_[point])
                enqueue(point, evaluate(point, collapser_).cost);
    }

    Simplification& state_;
    std::uint64_t target_count_;
    std::span<const float> max_errors_;
    float triangle_area_; ///< The mean, at the target count.
    LiveSurface live_;
    SampledCollapser collapser_;

    /// Cheapest first. It is not a heap, since a library that checks its containers reads a whole heap at each step.
    std::set<QueuedPoint> queue_;
    std::vector<bool> is_queued_;
    std::vector<Index> changed_points_;
};

/// The weight of the pixels that look as they did. Those that no longer meet the surface are gone, so they do not.
double unchanged_weight(const Simplification& state) {
    double weight = 0;
    for (const TriangleSamples& samples : state.samples)
        for (const PixelSample& pixel : samples.pixels)
            weight += pixel.weight * (1 - pixel.error);
    return weight;
}

float largest_changed_area(const Simplification& state) {
    float largest = 0;
    for (const TriangleSamples& samples : state.samples) {
        float area = 0;
        for (const PixelSample& pixel : samples.pixels)
            area += pixel.weight * pixel.error;
        largest = std::max(largest, area);
    }
    return largest;
}

} // namespace

void run_collapse_queue(Simplification& state, std::uint64_t target_count, std::span<const float> max_errors) {
    MESHC_ASSERT(state.samples.size() == state.triangles.size());
    const double weight_before = unchanged_weight(state);
    CollapseQueue(state, target_count, max_errors).run();
    const double weight_after = unchanged_weight(state);
    if (weight_after < weight_before)
        state.unchanged_share *= static_cast<float>(weight_after / weight_before);
    state.largest_changed_area = std::max(state.largest_changed_area, largest_changed_area(state));
}

} // namespace meshc
