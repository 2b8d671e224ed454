#include "lib/process/level_fit.h"

#include "formats/support/system/parallel.h"
#include "lib/process/barycentric.h"

#include <glm/matrix.hpp>

#include <algorithm>

namespace meshc {
namespace {

constexpr int fit_rounds = 4;

// The weight of the pull that keeps a vertex as it is, as a share of the weight of its pixels.
constexpr float position_regularisation = 0.05F;
constexpr float value_regularisation = 0.2F;

/// A pixel that is wholly wrong still pulls a position with this share of its weight.
constexpr float min_position_trust = 0.1F;

/// Multiplies the weight with which a flat face stays in its plane, where a decal may lie just over it.
constexpr float plane_weight = 1000;

/// A face is in its plane if the cosine between its shading normal and its true one is above this.
constexpr float min_plane_cosine = 0.9999F;

/// The step that minimises a quadric. A pull towards the origin keeps a point from sliding far in a direction that its
/// planes hardly fix; `regularisation` is that pull's share of their weight.
Vec3 best_step(const Quadric& quadric, float regularisation) {
    const double pull = regularisation * (quadric.diagonal.x + quadric.diagonal.y + quadric.diagonal.z);
    const bool is_solvable = pull > 0;
    if (!is_solvable)
        return Vec3(0);
    const Vec3d diagonal = Vec3d(quadric.diagonal) + pull;
    const double yz = quadric.off_diagonal.x;
    const double zx = quadric.off_diagonal.y;
    const double xy = quadric.off_diagonal.z;
    const glm::dmat3 matrix(Vec3d(diagonal.x, xy, zx), Vec3d(xy, diagonal.y, yz), Vec3d(zx, yz, diagonal.z));
    return glm::inverse(matrix) * -Vec3d(quadric.b);
}

bool can_move(const Simplification& state, Index point) {
    return state.point_remap[point] == point && !state.surface->is_locked(point);
}

/// Whether the three corners of a remaining triangle have one normal.
bool is_shaded_flat(const Simplification& state, Index triangle) {
    constexpr float max_squared_difference = 1e-4F;
    const auto normal_at = [&](Index side) {
        return wedge_normal(state.surface->wedge_values[state.corner_wedges[3 * triangle + side]]);
    };
    return normal_at(0) != Vec3(0) && squared_length(normal_at(1) - normal_at(0)) < max_squared_difference &&
           squared_length(normal_at(2) - normal_at(0)) < max_squared_difference;
}

void fit_to_quadrics(const Simplification& state, LevelFit& fit) {
    constexpr float regularisation = 0.003F;
    parallel_for(fit.positions.size(), [&](Index point) {
        if (!can_move(state, point))
            return;
        const Vec3 step = best_step(state.point_quadrics[point], regularisation);
        fit.positions[point] += step;
        for (const Index wedge : state.wedges_by_point[point])
            fit.wedge_changes[wedge] = state.wedge_quadrics[wedge].best_change(step);
    });
}

/// One round of least squares. Each pixel pulls its triangle's corners in proportion to their barycentric weights. One
/// that is already far off pulls less: it is of a detail that the level has lost, and would only bend what is left.
class SampleFitRound {
public:
    SampleFitRound(const Simplification& state, LevelFit& fit)
        : state_(state), fit_(fit), point_pulls_(fit.positions.size(), Quadric{}),
          wedge_pulls_(fit.wedge_changes.size()) {}

    void run() {
        for (Index triangle = 0; triangle < state_.triangles.size(); ++triangle)
            add_triangle(triangle);
        for (Index point = 0; point < fit_.positions.size(); ++point) {
            if (!can_move(state_, point))
                continue;
            fit_.positions[point] += best_step(point_pulls_[point], position_regularisation);
            for (const Index wedge : state_.wedges_by_point[point]) {
                const WedgePull& pull = wedge_pulls_[wedge];
                for (std::size_t index = 0; pull.weight > 0 && index < pull.sums.size(); ++index)
                    fit_.wedge_changes[wedge][index] += pull.sums[index] / pull.weight;
            }
        }
    }

private:
    struct WedgePull {
        WedgeValues sums{};
        float weight = 0;
    };

    WedgeValues fitted_values(Index corner) const {
        const Index wedge = state_.corner_wedges[corner];
        WedgeValues values = state_.surface->wedge_values[wedge];
        for (std::size_t index = 0; index < values.size(); ++index)
            values[index] += fit_.wedge_changes[wedge][index];
        return values;
    }

    void add_triangle(Index triangle) {
        const Index first = 3 * triangle;
        const Vec3 origin = fit_.positions[state_.corner_points[first]];
        const Vec3 first_edge = fit_.positions[state_.corner_points[first + 1]] - origin;
        const Vec3 second_edge = fit_.positions[state_.corner_points[first + 2]] - origin;
        const Vec3 normal = unit_or_zero(glm::cross(first_edge, second_edge));
        const std::array corner_values = {fitted_values(first), fitted_values(first + 1), fitted_values(first + 2)};
        const bool keeps_plane =
            is_shaded_flat(state_, triangle) && glm::dot(normal, wedge_normal(corner_values[0])) > min_plane_cosine;

        for (const PixelSample& pixel : state_.samples[triangle].pixels) {
            const Vec3 weights = nearest_weights(pixel.position - origin, first_edge, second_edge);
            const float height = keeps_plane ? 0 : glm::dot(pixel.position - origin, normal);
            WedgeValues values = interpolate_values(corner_values[0], corner_values[1], corner_values[2], weights);
            set_wedge_normal(values, unit_or_zero(wedge_normal(values)));
            const float error = pixel_error(pixel, values, 0);
            const float trust = (1 - error) * (1 - error);

            for (Index side = 0; side < 3; ++side) {
                const float weight = pixel.weight * weights[static_cast<int>(side)];
                Quadric& point_pull = point_pulls_[state_.corner_points[first + side]];
                const float position_weight =
                    weight * (keeps_plane ? plane_weight : glm::mix(1.0F, min_position_trust, error));
                point_pull.add_square(normal, position_weight);
                point_pull.b -= normal * (height * position_weight);

                WedgePull& wedge_pull = wedge_pulls_[state_.corner_wedges[first + side]];
                wedge_pull.weight += weight * (trust + value_regularisation);
                for (std::size_t index = 0; index < values.size() && trust > 0; ++index)
                    wedge_pull.sums[index] += (pixel.values[index] - values[index]) * weight * trust;
            }
        }
    }

    const Simplification& state_;
    LevelFit& fit_;
    Array<Quadric> point_pulls_;
    std::vector<WedgePull> wedge_pulls_;
};

void keep_flat_normals(const Simplification& state, LevelFit& fit) {
    for (Index triangle = 0; triangle < state.triangles.size(); ++triangle)
        if (is_shaded_flat(state, triangle))
            for (Index corner = 3 * triangle; corner < 3 * triangle + 3; ++corner)
                set_wedge_normal(fit.wedge_changes[state.corner_wedges[corner]], Vec3(0));
}

} // namespace

LevelFit fit_level(const Simplification& state) {
    LevelFit fit{.positions = state.surface->points,
                 .wedge_changes = Array<WedgeValues>(state.wedge_remap.size(), WedgeValues{})};
    if (state.samples.empty()) {
        fit_to_quadrics(state, fit);
        keep_flat_normals(state, fit);
        return fit;
    }
    for (int round = 0; round < fit_rounds; ++round) {
        SampleFitRound(state, fit).run();
        keep_flat_normals(state, fit);
    }
    return fit;
}

} // namespace meshc
