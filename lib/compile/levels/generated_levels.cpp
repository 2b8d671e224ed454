#include "lib/compile/levels/generated_levels.h"

#include "formats/support/text.h"
#include "lib/compile/levels/level_builder.h"
#include "lib/process/surface_distance.h"

#include <cmath>

namespace meshc {
namespace {

// `--lod auto` halves the triangle count until too few triangles remain, or the error is too large.
constexpr std::size_t max_automatic_levels = 5;
constexpr double min_automatic_triangles = 32;
constexpr float max_automatic_error = 0.1F; ///< As a fraction of the model's diagonal.

// The simplifier only estimates distances. So with `--lod-error` each result is measured, and if its error is too
// large the simplifier runs again with smaller tolerances.
constexpr int max_attempts = 12;
constexpr int local_attempts = 7;         ///< These shrink tolerances only where the error was too large.
constexpr float initial_tolerance = 2;    ///< As a multiple of the allowed error.
constexpr float tolerance_decay = 0.4F;   ///< The factor that shrinks a tolerance.
constexpr float locked_tolerance = -1.0F; ///< Keeps the point from moving at all.

std::vector<float> automatic_ratios(double triangle_count) {
    std::vector<float> ratios;
    float ratio = 0.5F;
    while (ratios.size() < max_automatic_levels && triangle_count * ratio >= min_automatic_triangles) {
        ratios.push_back(ratio);
        ratio /= 2;
    }
    return ratios;
}

/// Once local changes have failed, the points with too large an error are locked, and all other tolerances shrink.
float next_tolerance(float tolerance, bool exceeds_error, int attempt) {
    if (attempt < local_attempts)
        return exceeds_error ? tolerance * tolerance_decay : tolerance;
    return exceeds_error ? locked_tolerance : tolerance * tolerance_decay;
}

/// Simplifies a model one level after another, and measures each against level 0.
class LevelSimplifier {
public:
    LevelSimplifier(const Settings& settings, const ModelSurface& model, const LevelBuilder& builder)
        : settings_(settings), model_(model), builder_(builder), state_(start_simplifying(model.surface)),
          original_(model.surface.points, state_.corner_points), measurement_{model.surface.points, 0} {}

    const Simplification& state() const { return state_; }
    std::uint64_t triangle_count() const { return state_.triangle_count; }
    const Array<Vec3>& positions() const { return measurement_.positions; }
    /// In model units. It never decreases.
    float error() const { return measurement_.error; }

    void reduce_to(std::uint64_t target_count) {
        if (settings_.lod_error) {
            reduce_within(static_cast<float>(*settings_.lod_error), target_count);
            return;
        }
        simplify(state_, target_count);
        measurement_ = measure(state_);
    }

private:
    struct Measurement {
        Array<Vec3> positions; ///< Of each point, in the surface's space.
        float error;           ///< In model units.
    };

    Measurement measure(const Simplification& state) const {
        Array<Vec3> positions = builder_.point_positions(state);
        const NearSurface reduced(positions, state.corner_points);
        const float distance = NearSurface::distance_between(original_, reduced, state.point_remap) * model_.size;
        return {std::move(positions), std::max(distance, error())};
    }

    /// `max_error` is in model units. Changes nothing if no attempt stays within it.
    void reduce_within(float max_error, std::uint64_t target_count) {
        Array<float> tolerances(model_.surface.points.size(), initial_tolerance * max_error / model_.size);
        for (int attempt = 0; attempt < max_attempts; ++attempt) {
            Simplification trial = state_;
            simplify(trial, target_count, tolerances);
            Measurement measurement = measure(trial);
            if (measurement.error <= max_error) {
                state_ = std::move(trial);
                measurement_ = std::move(measurement);
                return;
            }
            const NearSurface reduced(std::move(measurement.positions), trial.corner_points);
            const Array<unsigned char> is_too_far =
                NearSurface::find_far_points(original_, reduced, trial.point_remap, max_error / model_.size);
            for (Index point = 0; point < tolerances.size(); ++point) {
                const bool exceeds_error = is_too_far[trial.point_remap[point]] != 0;
                tolerances[point] = next_tolerance(tolerances[point], exceeds_error, attempt);
            }
        }
    }

    const Settings& settings_;
    const ModelSurface& model_;
    const LevelBuilder& builder_;
    Simplification state_;
    NearSurface original_;
    Measurement measurement_; ///< Of `state_`.
};

/// An automatic level must remove a fifth of the previous level's triangles. Each one but the first must also keep the
/// model's shape.
bool is_worth_a_level(Index level, const LevelSimplifier& simplifier, std::uint64_t previous_count, float model_size) {
    const bool saves_too_little = 5 * simplifier.triangle_count() > 4 * previous_count;
    const bool loses_shape = level > 1 && simplifier.error() > max_automatic_error * model_size;
    return !saves_too_little && !loses_shape;
}

std::string why_count_was_missed(const Settings& settings) {
    std::vector<std::string> options;
    if (settings.lod_error)
        options.emplace_back("--lod-error");
    if (!settings.lod_keep.empty())
        options.emplace_back("--lod-keep");
    if (settings.lod_weights)
        options.emplace_back("--lod-weights");
    if (options.empty())
        return "any fewer would leave nothing";
    return join(options, " or ") + " stopped it";
}

void warn_of_missed_count(const Settings& settings, Index level, std::uint64_t count, std::uint64_t target_count,
                          Diagnostics& diagnostics) {
    diagnostics.warn("lod-count-missed",
                     fmt::format("level {} has {} where {} were asked for: {}", level, counted(count, "triangle"),
                                 with_commas(target_count), why_count_was_missed(settings)));
}

/// For each material, whether `--lod-keep` names it.
std::vector<bool> find_kept_materials(const Settings& settings, std::span<const CompiledMaterial> materials) {
    std::vector<bool> kept;
    for (const CompiledMaterial& material : materials)
        kept.push_back(matches_any_wildcards(settings.lod_keep, material.name));
    return kept;
}

} // namespace

Levels generate_levels(const Settings& settings, const Layout& layout, std::span<const CompiledMaterial> materials,
                       std::span<const PlacedMesh> placed, std::vector<IndexedMesh>& meshes, Diagnostics& diagnostics) {
    MESHC_ASSERT(placed.size() == meshes.size());
    const ModelSurface model = make_model_surface(meshes, placed, find_kept_materials(settings, materials));
    LevelBuilder builder(settings, layout, model, meshes);
    LevelSimplifier simplifier(settings, model, builder);

    const auto full_count = static_cast<double>(simplifier.triangle_count());
    const bool is_automatic = settings.lod_ratios.empty();
    const std::vector<float> ratios = is_automatic ? automatic_ratios(full_count) : settings.lod_ratios;
    Levels levels(meshes.size());
    for (const float ratio : ratios) {
        const Index level = levels.count();
        const std::uint64_t previous_count = simplifier.triangle_count();
        const std::uint64_t target_count = std::max<std::uint64_t>(std::llround(full_count * ratio), 1);
        simplifier.reduce_to(target_count);
        if (is_automatic && !is_worth_a_level(level, simplifier, previous_count, model.size))
            break;
        if (simplifier.triangle_count() > target_count)
            warn_of_missed_count(settings, level, simplifier.triangle_count(), target_count, diagnostics);
        builder.add_level(simplifier.state(), simplifier.positions());
        levels.errors.push_back(simplifier.error());
    }
    if (settings.geomorph && settings.lod_kind == LodKind::index)
        levels.geomorph_layers = levels.count();
    if (levels.count() == 1)
        diagnostics.note("no-levels", "no level was worth making; name the shares, as in --lod 0.5, to force one");

    // Lines and points are not simplified, so they stay in every level.
    for (Index mesh = 0; mesh < meshes.size(); ++mesh) {
        const bool is_simplified = meshes[mesh].levels.size() > 1;
        if (is_simplified)
            levels.mesh_ranges[mesh].last = 0;
    }
    return levels;
}

} // namespace meshc
