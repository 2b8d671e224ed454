// The simplifier's initial quadrics. A point's quadric has the planes of its triangles, and a plane at right angles to
// the surface along each border, seam and crease. Without those, an outline, a thin plate or a UV island could shrink
// at no cost.
#include "lib/process/simplify.h"

#include "formats/support/assert.h"
#include "formats/support/groups.h"
#include "formats/support/system/parallel.h"
#include "lib/process/triangle_corners.h"

#include <algorithm>
#include <array>

namespace meshc {
namespace {

// The weights of the planes along edges, per squared edge length.
constexpr float border_weight = 0.5F;
constexpr float crease_weight = 0.1F;
constexpr float seam_weight = 0.05F;

/// A border is also weighted by the area of its triangle. This must outweigh `tear_weight` in edge_collapse.cpp, or a
/// tiled floor would lose tiles rather than stretch them. A larger weight by length would also hold thin trim.
constexpr float border_area_weight = 64;

// An edge is a border or a crease where the cosine between its triangles' normals is below these.
constexpr float border_cosine = -0.7F;
constexpr float crease_cosine = 0.5F;

/// Every plane also weighs this fraction of a typical triangle's area. By its own area alone, the tiny cap of an
/// antenna would not stop it from shrinking to nothing.
constexpr float min_weight_fraction = 0.01F;

/// A triangle with no more than this has no usable normal.
constexpr float min_twice_area = 1e-15F;

/// A smaller triangle is about as exposed as its corners are.
constexpr float min_twice_area_to_show = 1e-5F;

/// A larger fan is sorted, so that adjacent triangles are found by binary search.
constexpr std::size_t max_fan_scan = 16;

/// A triangle as seen from one of its corners.
struct FanTriangle {
    Index corner;
    std::array<Index, 2> edge_ends; ///< The far ends of the corner's two edges: the next point, then the previous.
    Vec3 normal;                    ///< Unit, or zero.
    float area;
};

/// Computes the quadrics of one point at a time. It keeps a scratch array, so each thread needs its own.
class QuadricBuilder {
public:
    explicit QuadricBuilder(Simplification& state)
        : state_(state), surface_(*state.surface),
          min_weight_(min_weight_fraction / static_cast<float>(state.triangles.size())) {}

    /// Sets the quadrics of the point and of its wedges.
    void build(Index point, std::span<const Index> corners) {
        state_.point_quadrics[point] = {};
        for (const Index wedge : state_.wedges_by_point[point])
            state_.wedge_quadrics[wedge] = {};

        state_.point_exposures[point] = state_.visibility->point_exposures()[point];

        fan_.clear();
        for (const Index corner : corners)
            add_triangle(point, corner);
        add_edges(point, 0);
        add_edges(point, 1);
    }

private:
    void add_triangle(Index point, Index corner) {
        const Index next = state_.corner_points[next_in_triangle(corner)];
        const Index previous = state_.corner_points[previous_in_triangle(corner)];
        const Vec3 p = surface_.points[next] - surface_.points[point];
        const Vec3 q = surface_.points[previous] - surface_.points[point];
        const Vec3 cross = glm::cross(p, q);
        const float twice_area = glm::length(cross);
        const Vec3 normal = twice_area > min_twice_area ? cross / twice_area : Vec3(0);
        fan_.push_back({.corner = corner, .edge_ends = {next, previous}, .normal = normal, .area = twice_area / 2});
        if (normal == Vec3(0))
            return;

        // A wall shows, though other parts may cover all its corners.
        float& exposure = state_.point_exposures[point];
        if (exposure < 1 && twice_area > min_twice_area_to_show)
            exposure =
                std::max(exposure, state_.visibility->exposure(std::array{point, next, previous}, Vec3(1.0F / 3)));

        const float corner_area = twice_area / 6; // A third of the triangle.
        Quadric& quadric = state_.point_quadrics[point];
        quadric.add_square(normal, corner_area + min_weight_);
        quadric.area += corner_area;

        const Vec3 next_gradient = glm::cross(q, normal) / twice_area;
        const Vec3 previous_gradient = glm::cross(normal, p) / twice_area;
        add_attributes(corner, corner_area, next_gradient, previous_gradient);
    }

    /// The gradients are those of the barycentric coordinates of the triangle's other two corners.
    void add_attributes(Index corner, float area, Vec3 next_gradient, Vec3 previous_gradient) {
        const WedgeValues& here = values_at(corner);
        const WedgeValues& next = values_at(next_in_triangle(corner));
        const WedgeValues& previous = values_at(previous_in_triangle(corner));
        AttributeQuadric& quadric = state_.wedge_quadrics[state_.corner_wedges[corner]];
        quadric.squares.area += area;
        for (std::size_t attribute = 0; attribute < here.size(); ++attribute) {
            const bool is_constant = next[attribute] == here[attribute] && previous[attribute] == here[attribute];
            if (is_constant)
                continue;
            const float next_change = next[attribute] - here[attribute];
            const float previous_change = previous[attribute] - here[attribute];
            const Vec3 gradient = next_gradient * next_change + previous_gradient * previous_change;
            quadric.squares.add_square(gradient, area);
            quadric.add_gradient(attribute, gradient * area);
        }
    }

    /// Adds one edge of each triangle of the fan: the one that ends at `edge_ends[side]`. An adjacent triangle has that
    /// edge on its opposite side.
    void add_edges(Index point, std::size_t side) {
        const std::size_t opposite = 1 - side;
        const bool use_search = fan_.size() > max_fan_scan;
        if (use_search) {
            std::sort(fan_.begin(), fan_.end(), [&](const FanTriangle& a, const FanTriangle& b) {
                return std::pair(a.edge_ends[opposite], a.corner) < std::pair(b.edge_ends[opposite], b.corner);
            });
        }
        const auto ends_before = [&](const FanTriangle& other, Index end) { return other.edge_ends[opposite] < end; };

        for (const FanTriangle& triangle : fan_) {
            const Index end = triangle.edge_ends[side];
            auto first = fan_.begin();
            if (use_search)
                first = std::lower_bound(fan_.begin(), fan_.end(), end, ends_before);
            const FanTriangle* adjacent = find_adjacent(triangle, side, {first, fan_.end()});
            add_edge(point, end, triangle, adjacent);
        }
    }

    /// Of the first few candidates that share the edge, the one most nearly coplanar with the triangle, or null. Inside
    /// a two-sided plate, that is the next triangle on the same side, not the one at the back.
    static const FanTriangle* find_adjacent(const FanTriangle& triangle, std::size_t side,
                                            std::span<const FanTriangle> candidates) {
        const auto cosine_with = [&](const FanTriangle& other) { return glm::dot(triangle.normal, other.normal); };
        const FanTriangle* best = nullptr;
        for (const FanTriangle& other : candidates.first(std::min(candidates.size(), max_fan_scan))) {
            if (other.edge_ends[1 - side] != triangle.edge_ends[side])
                continue;
            if (best == nullptr || cosine_with(other) > cosine_with(*best))
                best = &other;
        }
        return best;
    }

    /// `adjacent` is null for an open edge.
    void add_edge(Index point, Index end, const FanTriangle& triangle, const FanTriangle* adjacent) {
        float length_weight = 0;
        float area_weight = 0;
        if (adjacent == nullptr || glm::dot(triangle.normal, adjacent->normal) < border_cosine) {
            length_weight = border_weight;
            area_weight = border_area_weight * triangle.area;
        } else if (island_at(triangle.corner) != island_at(adjacent->corner)) {
            length_weight = seam_weight;
        } else if (glm::dot(triangle.normal, adjacent->normal) < crease_cosine) {
            length_weight = crease_weight;
        } else {
            return;
        }

        const Vec3 edge = surface_.points[end] - surface_.points[point];
        const Vec3 across = glm::cross(edge, triangle.normal); // As long as the edge.
        const float weight = length_weight * squared_length(across) + area_weight + min_weight_;
        state_.point_quadrics[point].add_square(unit_or_zero(across), weight);
    }

    const WedgeValues& values_at(Index corner) const { return surface_.wedge_values[state_.corner_wedges[corner]]; }
    Index island_at(Index corner) const { return surface_.wedge_islands[state_.corner_wedges[corner]]; }

    Simplification& state_;
    const WedgeSurface& surface_;
    float min_weight_;
    std::vector<FanTriangle> fan_;
};

void build_quadrics(Simplification& state) {
    const std::size_t point_count = state.surface->points.size();
    state.point_quadrics.resize(point_count);
    state.point_exposures.resize(point_count);
    state.wedge_quadrics.resize(state.surface->wedge_points.size());

    const Groups corners_by_point = group_by(state.corner_points, point_count);
    parallel_ranges(point_count, [&](Index begin, Index end) {
        QuadricBuilder builder(state);
        for (Index point = begin; point < end; ++point)
            builder.build(point, corners_by_point[point]);
    });
}

} // namespace

Simplification start_simplifying(const WedgeSurface& surface, const Visibility& visibility, const Cards& cards) {
    MESHC_ASSERT(surface.importance.size() == surface.points.size());
    MESHC_ASSERT(surface.wedge_islands.size() == surface.wedge_points.size());
    MESHC_ASSERT(surface.wedge_values.size() == surface.wedge_points.size());
    MESHC_ASSERT(surface.corner_wedges.size() == 3 * surface.triangle_styles.size());

    Simplification state;
    state.surface = &surface;
    state.visibility = &visibility;
    state.cards = &cards;
    state.triangles = numbers_below(surface.triangle_styles.size());
    state.corner_points = remapped(surface.corner_wedges, surface.wedge_points);
    state.corner_wedges = surface.corner_wedges;
    state.point_remap = numbers_below(surface.points.size());
    state.wedge_remap = numbers_below(surface.wedge_points.size());
    state.wedges_by_point = group_by(surface.wedge_points, surface.points.size());
    build_quadrics(state);

    double area = 0;
    for (const Quadric& quadric : state.point_quadrics)
        area += quadric.area;
    state.area = static_cast<float>(area);
    for (const TriangleStyle& style : surface.triangle_styles)
        state.triangle_count += style.uses;
    return state;
}

} // namespace meshc
