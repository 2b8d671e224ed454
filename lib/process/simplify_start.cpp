// The quadrics of the untouched surface.
#include "lib/process/simplify.h"

#include "formats/support/system/parallel.h"
#include "lib/process/triangle_corners.h"
#include "lib/process/weld.h"

namespace meshc {
namespace {

/// How firmly an edge holds its place against sliding along its faces, for each square of its length.
constexpr float outline_weight = 0.5F, fold_weight = 0.1F, seam_weight = 0.05F;

/// An outline also holds by the area behind it. This must outweigh the tears of simplify.cpp, or a tiled floor would
/// lose tiles rather than stretch them. By length, thin trim would be as dear.
constexpr float outline_area_weight = 64;

/// By area alone, the tiny cap of an aerial would not stop it from shrinking to nothing. So every plane also weighs
/// this share of a typical triangle.
constexpr float least_share = 0.01F;

constexpr std::size_t most_blades_to_scan = 16;

/// A triangle as seen from one of its corners.
struct Blade {
    Index corner;
    std::array<Index, 2> ends; ///< The points ahead and behind.
    Vec3 normal;
    float area;
};

class PointStarter {
public:
    explicit PointStarter(Simplification& state)
        : state_(state), surface_(*state.surface),
          least_weight_(least_share / static_cast<float>(state.triangles.size())) {}

    void start(Index point, std::span<const Index> corners) {
        Quadric& quadric = state_.point_quadrics[point] = {};
        for (const Index wedge : state_.wedges_by_point[point])
            state_.wedge_quadrics[wedge] = {};
        blades_.clear();
        for (const Index corner : corners)
            add_face(point, corner, quadric);
        for (std::size_t side = 0; side < 2; ++side) {
            const auto by_far_end = [&](const Blade& a, const Blade& b) {
                return std::pair(a.ends[1 - side], a.corner) < std::pair(b.ends[1 - side], b.corner);
            };
            const bool is_sorted = blades_.size() > most_blades_to_scan;
            if (is_sorted)
                std::sort(blades_.begin(), blades_.end(), by_far_end);
            for (const Blade& blade : blades_) {
                const Index end = blade.ends[side];
                const auto first = is_sorted ? std::lower_bound(blades_.begin(), blades_.end(),
                                                                Blade{0, {end, end}, {}, 0}, by_far_end)
                                             : blades_.begin();
                add_edge(point, end, blade, blade_beyond(blade, side, {first, blades_.end()}), quadric);
            }
        }
    }

private:
    /// The one among the first few `others` that shares this side's edge and lies flattest, or null. Inside a two-sided
    /// plate, that is the next face on the same side, not the one at the back.
    static const Blade* blade_beyond(const Blade& blade, std::size_t side, std::span<const Blade> others) {
        const Blade* flattest = nullptr;
        for (const Blade& other : others.first(std::min(others.size(), most_blades_to_scan)))
            if (other.ends[1 - side] == blade.ends[side] &&
                (flattest == nullptr ||
                 glm::dot(blade.normal, other.normal) > glm::dot(blade.normal, flattest->normal)))
                flattest = &other;
        return flattest;
    }

    void add_face(Index point, Index corner, Quadric& quadric) {
        const Index ahead = next(corner), behind = next(ahead);
        const std::array<Index, 2> ends = {state_.corner_points[ahead], state_.corner_points[behind]};
        const Vec3 p = surface_.points[ends[0]] - surface_.points[point],
                   q = surface_.points[ends[1]] - surface_.points[point];
        const Vec3 across = glm::cross(p, q);
        const float twice_area = glm::length(across);
        const Vec3 normal = twice_area > 1e-15F ? across / twice_area : Vec3(0);
        blades_.push_back({corner, ends, normal, twice_area / 2});
        if (normal == Vec3(0))
            return;
        const float share = twice_area / 6;
        quadric.add_square(normal, share + least_weight_);
        quadric.area += share;

        const auto values = [&](Index at) -> const WedgeValues& {
            return surface_.wedge_values[state_.corner_wedges[at]];
        };
        const Vec3 to_ahead = glm::cross(q, normal) / twice_area, to_behind = glm::cross(normal, p) / twice_area;
        AttributeQuadric& wedge = state_.wedge_quadrics[state_.corner_wedges[corner]];
        wedge.squares.area += share;
        const WedgeValues &here = values(corner), &at_ahead = values(ahead), &at_behind = values(behind);
        for (std::size_t at = 0; at < here.size(); ++at) {
            if (at_ahead[at] == here[at] && at_behind[at] == here[at])
                continue;
            const Vec3 gradient = to_ahead * (at_ahead[at] - here[at]) + to_behind * (at_behind[at] - here[at]);
            wedge.squares.add_square(gradient, share);
            wedge.add_gradient(at, gradient * share);
        }
    }

    /// Planes alone would let an outline, a thin plate or a patch of texture shrink for nothing.
    void add_edge(Index point, Index end, const Blade& blade, const Blade* beyond, Quadric& quadric) const {
        const auto island = [&](const Blade& of) { return surface_.wedge_islands[state_.corner_wedges[of.corner]]; };
        const float flatness = beyond == nullptr ? -1 : glm::dot(blade.normal, beyond->normal);
        const bool is_outline = flatness < -0.7F;
        const float weight = is_outline                         ? outline_weight
                             : island(blade) != island(*beyond) ? seam_weight
                             : flatness < 0.5F                  ? fold_weight
                                                                : 0;
        const Vec3 across = glm::cross(surface_.points[end] - surface_.points[point], blade.normal);
        if (weight > 0)
            quadric.add_square(unit_or_zero(across), weight * squared_length(across) +
                                                         (is_outline ? outline_area_weight * blade.area : 0) +
                                                         least_weight_);
    }

    Simplification& state_;
    const WedgeSurface& surface_;
    float least_weight_;
    std::vector<Blade> blades_;
};

} // namespace

Simplification start_simplifying(const WedgeSurface& surface) {
    Simplification state;
    state.surface = &surface;
    state.triangles = numbers_below(surface.triangle_uses.size());
    state.corner_points = remapped(surface.corner_wedges, surface.wedge_points);
    state.corner_wedges = surface.corner_wedges;
    state.point_fates = numbers_below(surface.points.size());
    state.wedge_fates = numbers_below(surface.wedge_points.size());
    state.wedges_by_point = group_by(surface.wedge_points, surface.points.size());
    state.point_quadrics.resize(surface.points.size());
    state.wedge_quadrics.resize(surface.wedge_points.size());

    const Groups corners_by_point = group_by(state.corner_points, surface.points.size());
    parallel_runs(surface.points.size(), [&](Index begin, Index end) {
        PointStarter starter(state);
        for (Index point = begin; point < end; ++point)
            starter.start(point, corners_by_point[point]);
    });
    double area = 0;
    for (const Quadric& quadric : state.point_quadrics)
        area += quadric.area;
    state.area = static_cast<float>(area);
    for (const Index uses : surface.triangle_uses)
        state.triangle_count += uses;
    return state;
}

} // namespace meshc
