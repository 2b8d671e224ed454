// It works in passes. Each prices the best move of every point whose surroundings have changed, then makes the
// cheapest of those moves that do not meet. Only the choosing is done on one thread.
#include "lib/process/simplify.h"

#include "formats/support/system/parallel.h"
#include "lib/process/triangle_corners.h"
#include "lib/process/weld.h"

#include <glm/matrix.hpp>

#include <bit>

namespace meshc {
namespace {

constexpr float never = std::numeric_limits<float>::infinity();

// A cost is a squared distance times the area that it applies to. These turn other harm into such distances. They
// were tuned on real models, against the errors that docs/lod.md describes.

/// For values that are off by 1, as a share of the area of a triangle of the goal.
constexpr float value_weight = 0.005F;
/// Past this difference in values, the cost grows only linearly.
constexpr float value_knee = 0.2F;
/// For tearing a texture or a material, or turning a triangle over, in the same unit.
constexpr float tear_weight = 0.6F, flip_weight = 0.6F;
/// For the squared length of the move, so that flat areas thin out evenly.
constexpr float length_weight = 5e-6F;

/// Round the tip of a cone, only so many neighbours and wedges are tried.
constexpr std::size_t most_tried = 24;

struct Move {
    float cost;
    Index target;
};

/// Whether the triangle from the origin to p and q turns by more than 75 degrees when its first corner takes a step.
bool overturns(Vec3 p, Vec3 q, Vec3 step) {
    const Vec3d before = glm::cross(p, q), after = glm::cross(p - step, q - step);
    const double agreement = glm::dot(before, after);
    return agreement <= 0 || agreement * agreement < 0.06 * squared_length(before) * squared_length(after);
}

/// The triangles round one point, and what it would cost to move it.
class Fan {
public:
    Fan(Simplification& state, float triangle_area)
        : state_(state), surface_(*state.surface), triangle_area_(triangle_area) {}

    void gather(Index point, std::span<const Index> corners) {
        point_ = point;
        corners_ = corners;
        wedges_.clear();
        for (const Index corner : corners)
            if (wedges_.empty() || wedges_.back() != state_.corner_wedges[corner])
                wedges_.push_back(state_.corner_wedges[corner]);
        if (wedges_.size() == 1)
            return;
        std::sort(wedges_.begin(), wedges_.end());
        wedges_.erase(std::unique(wedges_.begin(), wedges_.end()), wedges_.end());
    }

    Move best_move(float most_distance) {
        Move best{never, no_index};
        const float importance = surface_.importance[point_];
        if (importance >= 1 || most_distance < 0 || corners_.empty())
            return best;
        const Quadric& quadric = state_.point_quadrics[point_];
        list_neighbours();
        for (Neighbour& neighbour : neighbours_) {
            const Vec3 step = step_to(neighbour.point);
            const float error = std::max(quadric.at(step), 0.0F);
            neighbour.cost =
                error > most_distance * most_distance * quadric.area
                    ? never
                    : (error + length_weight * quadric.area * squared_length(step)) / neighbour.shared_triangles;
        }
        // Each term of a cost takes longer to find than the last, so only the cheapest move so far gets its next.
        for (;;) {
            Neighbour& cheapest =
                *std::min_element(neighbours_.begin(), neighbours_.end(),
                                  [](const Neighbour& a, const Neighbour& b) { return a.cost < b.cost; });
            if (!(cheapest.cost < best.cost))
                break;
            if (!std::exchange(cheapest.has_wedge_costs, true)) {
                for (const Index wedge : wedges_)
                    cheapest.cost += best_wedge(wedge, cheapest).cost / cheapest.shared_triangles;
                continue;
            }
            const float cost = std::exchange(cheapest.cost, never) + flip_weight * triangle_area_ *
                                                                         overturned_area(cheapest.point) /
                                                                         cheapest.shared_triangles;
            if (cost < best.cost)
                best = {cost, cheapest.point};
        }
        best.cost /= (1 - importance) * (1 - importance) * (1 - importance);
        return best;
    }

    void move_to(Index target) {
        Neighbour neighbour{target, no_index, 0, 0};
        for (const Index corner : corners_)
            for (const Index other : {next(corner), next(next(corner))})
                if (neighbour.wedge == no_index && state_.corner_points[other] == target)
                    neighbour.wedge = state_.corner_wedges[other];
        const Vec3 step = step_to(target);
        for (const Index wedge : wedges_) {
            const Index fate = state_.wedge_fates[wedge] = best_wedge(wedge, neighbour).target;
            // Values from the far side of a tear say nothing of what is right on this side.
            if (surface_.wedge_islands[wedge] == surface_.wedge_islands[fate])
                state_.wedge_quadrics[fate].absorb(state_.wedge_quadrics[wedge], step, surface_.wedge_values[wedge],
                                                   surface_.wedge_values[fate]);
        }
        state_.point_quadrics[target].absorb(state_.point_quadrics[point_], step);
    }

private:
    struct Neighbour {
        Index point;
        Index wedge; ///< One that a shared triangle has there.
        float shared_triangles;
        float cost; ///< For each triangle that the move removes.
        bool has_wedge_costs = false;
    };

    Vec3 step_to(Index point) const { return surface_.points[point] - surface_.points[point_]; }

    void list_neighbours() {
        neighbours_.clear();
        for (const Index corner : corners_) {
            for (const Index other : {next(corner), next(next(corner))}) {
                const Index point = state_.corner_points[other];
                const auto known = std::find_if(neighbours_.begin(), neighbours_.end(),
                                                [&](const Neighbour& each) { return each.point == point; });
                if (known != neighbours_.end())
                    ++known->shared_triangles;
                else if (neighbours_.size() < most_tried)
                    neighbours_.push_back({point, state_.corner_wedges[other], 1, 0});
            }
        }
    }

    /// The wedge at the neighbour that stands in best for this one.
    Move best_wedge(Index wedge, const Neighbour& neighbour) const {
        const AttributeQuadric& quadric = state_.wedge_quadrics[wedge];
        const Vec3 step = step_to(neighbour.point);
        const float area = quadric.squares.area;
        const Index island = surface_.wedge_islands[wedge];
        bool tears = true;
        float error = never;
        Index target = neighbour.wedge;
        const auto consider = [&](Index other) {
            const bool would_tear = island != surface_.wedge_islands[other];
            const float its_error =
                std::max(quadric.at(step, surface_.wedge_values[wedge], surface_.wedge_values[other]), 0.0F);
            if (would_tear == tears ? its_error < error : tears)
                std::tie(tears, error, target) = std::tuple(would_tear, its_error, other);
        };
        const std::span<const Index> others = state_.wedges_by_point[neighbour.point];
        for (const Index other : others.first(std::min(others.size(), most_tried)))
            consider(other);
        if (others.size() > most_tried)
            consider(neighbour.wedge);
        const float softened = std::min(error, value_knee * std::sqrt(error * area));
        // A tear smears the triangles as they are now, which may be far larger than what the wedge began with.
        return {triangle_area_ * (tears ? tear_weight * (area + area_with(wedge))
                                        : std::min(value_weight * softened, tear_weight * area)),
                target};
    }

    float area_with(Index wedge) const {
        float area = 0;
        for (const Index corner : corners_.first(std::min(corners_.size(), most_tried)))
            if (state_.corner_wedges[corner] == wedge)
                area += glm::length(glm::cross(step_to(state_.corner_points[next(corner)]),
                                               step_to(state_.corner_points[next(next(corner))]))) /
                        2;
        return area;
    }

    float overturned_area(Index target) const {
        float area = 0;
        const Vec3 step = step_to(target);
        for (const Index corner : corners_) {
            const Index ahead = state_.corner_points[next(corner)], behind = state_.corner_points[next(next(corner))];
            if (ahead == target || behind == target)
                continue;
            const Vec3 p = step_to(ahead), q = step_to(behind);
            if (overturns(p, q, step))
                area += (glm::length(glm::cross(p, q)) + glm::length(glm::cross(p - step, q - step))) / 2;
        }
        return area;
    }

    Simplification& state_;
    const WedgeSurface& surface_;
    float triangle_area_;
    Index point_ = 0;
    std::span<const Index> corners_;
    std::vector<Index> wedges_;
    std::vector<Neighbour> neighbours_;
};

class Passes {
public:
    Passes(Simplification& state, std::uint64_t goal, std::span<const float> leeway)
        : state_(state), goal_(goal), leeway_(leeway), triangle_area_(state.area / static_cast<float>(goal)),
          moves_(state.point_fates.size()), marks_(moves_.size(), beside_move) {}

    /// False once no point can move.
    bool run_one() {
        corners_by_point_ = group_by(state_.corner_points, moves_.size());
        price_moves();
        const Array<Index> chosen = choose_moves();
        parallel_runs(chosen.size(), [&](Index begin, Index end) {
            Fan fan(state_, triangle_area_);
            for (const Index point : std::span(chosen).subspan(begin, end - begin)) {
                fan.gather(point, corners_by_point_[point]);
                fan.move_to(moves_[point].target);
            }
        });
        remove_folded_triangles();
        return !chosen.empty();
    }

private:
    enum Mark : unsigned char { untouched, beside_move, receiving, moving };

    /// Past this many triangles, passes are in a hurry: fewer and less choosy.
    static constexpr std::size_t most_for_careful_passes = 100'000;

    void price_moves() {
        parallel_runs(moves_.size(), [&](Index begin, Index end) {
            Fan fan(state_, triangle_area_);
            for (Index point = begin; point < end; ++point) {
                if (std::exchange(marks_[point], untouched) == untouched)
                    continue;
                fan.gather(point, corners_by_point_[point]);
                moves_[point] = fan.best_move(leeway_.empty() ? never : leeway_[point]);
            }
        });
    }

    /// The points that can move, cheapest first to within 6 %, or in a hurry to within a factor of 2, which keeps
    /// neighbours together.
    Array<Index> rank_points() const {
        Array<Index> ranks(moves_.size());
        parallel_for(ranks.size(), [&](Index point) {
            const float cost = moves_[point].cost;
            ranks[point] = cost < never ? std::bit_cast<Index>(cost) >> 19 & (in_hurry_ ? 4080 : 4095) : 4096;
        });
        Groups ranked = group_by(ranks, 4097);
        ranked.members.resize(ranked.starts[4096]);
        return std::move(ranked.members);
    }

    Array<Index> choose_moves() {
        in_hurry_ = state_.triangles.size() > most_for_careful_passes;
        const Array<Index> ranked = rank_points();
        // Many cheap moves must wait for a neighbour's, so a pass that went far down the list would make dear ones.
        const std::size_t excess = state_.triangle_count - goal_, count = ranked.size();
        const std::size_t considered =
            in_hurry_ ? std::clamp(excess, count / 8, count * 2 / 3) : std::clamp(excess / 3, count / 256, count / 5);
        bool claimed = false;
        for (std::size_t at = 0; at < count && (at <= considered || !claimed) && state_.triangle_count > goal_; ++at)
            claimed |= claim(ranked[at]);
        Array<Index> chosen;
        for (Index point = 0; point < marks_.size(); ++point)
            if (marks_[point] == moving)
                chosen.push_back(point);
        return chosen;
    }

    /// Books the point's move, unless it meets one that is booked already. In a hurry, two may share a triangle.
    bool claim(Index point) {
        const Index target = moves_[point].target;
        if (marks_[point] > (in_hurry_ ? beside_move : untouched) || marks_[target] > beside_move)
            return false;
        const Array<Vec3>& places = state_.surface->points;
        std::uint64_t removed = 0;
        for (const Index corner : corners_by_point_[point]) {
            const Index old_ahead = state_.corner_points[next(corner)],
                        old_behind = state_.corner_points[next(next(corner))];
            const Index ahead = state_.point_fates[old_ahead], behind = state_.point_fates[old_behind];
            if (ahead == behind)
                continue;
            if (ahead == target || behind == target)
                removed += state_.surface->triangle_uses[state_.triangles[corner / 3]];
            else if ((ahead != old_ahead || behind != old_behind) &&
                     overturns(places[ahead] - places[point], places[behind] - places[point],
                               places[target] - places[point]))
                return false;
        }
        if (removed == state_.triangle_count)
            return false;
        state_.triangle_count -= removed;
        for (const Index corner : corners_by_point_[point])
            for (const Index other : {state_.corner_points[next(corner)], state_.corner_points[next(next(corner))]})
                marks_[other] = std::max(marks_[other], beside_move);
        marks_[point] = moving;
        marks_[target] = receiving;
        state_.point_fates[point] = target;
        return true;
    }

    void remove_folded_triangles() {
        Index *const points = state_.corner_points.data(), *const wedges = state_.corner_wedges.data();
        parallel_for(state_.corner_points.size(), [&](Index corner) {
            points[corner] = state_.point_fates[points[corner]];
            wedges[corner] = state_.wedge_fates[wedges[corner]];
        });
        std::size_t kept = 0;
        for (std::size_t triangle = 0; triangle < state_.triangles.size(); ++triangle) {
            const Index a = points[3 * triangle], b = points[3 * triangle + 1], c = points[3 * triangle + 2];
            for (std::size_t corner = 0; corner < 3; ++corner) {
                points[3 * kept + corner] = points[3 * triangle + corner];
                wedges[3 * kept + corner] = wedges[3 * triangle + corner];
            }
            state_.triangles[kept] = state_.triangles[triangle];
            kept += static_cast<std::size_t>((a != b) & (b != c) & (c != a));
        }
        state_.triangles.resize(kept);
        state_.corner_points.resize(3 * kept);
        state_.corner_wedges.resize(3 * kept);
    }

    Simplification& state_;
    std::uint64_t goal_;
    std::span<const float> leeway_;
    float triangle_area_;
    bool in_hurry_ = false;
    Groups corners_by_point_;
    Array<Move> moves_;
    Array<Mark> marks_; ///< What the last pass did. A touched point is priced again.
};

/// Makes each entry the end of its chain.
void follow_to_ends(Array<Index>& fates) {
    for (Index& fate : fates)
        while (fates[fate] != fate)
            fate = fates[fate];
}

} // namespace

void simplify(Simplification& state, std::uint64_t goal, std::span<const float> leeway) {
    Passes passes(state, goal, leeway);
    while (state.triangle_count > goal && passes.run_one()) {
    }
    follow_to_ends(state.point_fates);
    follow_to_ends(state.wedge_fates);
}

Vec3 best_step(const Simplification& state, Index point) {
    const Quadric& quadric = state.point_quadrics[point];
    // A pull towards where it is keeps a point from running far along a direction that its planes hardly fix.
    const double pull = 0.003F * (quadric.diagonal.x + quadric.diagonal.y + quadric.diagonal.z);
    if (!(pull > 0) || state.surface->importance[point] >= 1)
        return Vec3(0);
    const Vec3d d = Vec3d(quadric.diagonal) + pull, m = quadric.mixed;
    return glm::inverse(glm::dmat3(d.x, m.z, m.y, m.z, d.y, m.x, m.y, m.x, d.z)) * -Vec3d(quadric.b);
}

} // namespace meshc
