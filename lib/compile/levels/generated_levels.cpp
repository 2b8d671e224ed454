#include "lib/compile/levels/generated_levels.h"

#include "formats/support/text.h"
#include "lib/compile/levels/level_builder.h"

#include "lib/process/surface_distance.h"

namespace meshc {
namespace {

// `--lod auto` halves the triangles until they are too few, or the shape too far gone, to be worth a level.
constexpr std::size_t most_automatic_levels = 5;
constexpr double fewest_automatic_triangles = 32;
constexpr float most_automatic_error = 0.1F; ///< As a share of the model's diagonal.

std::vector<float> automatic_shares(double triangles) {
    std::vector<float> shares;
    for (float share = 0.5F; shares.size() < most_automatic_levels && triangles * share >= fewest_automatic_triangles;
         share /= 2)
        shares.push_back(share);
    return shares;
}

class Chain {
public:
    Chain(const Settings& settings, const ModelSurface& model, const LevelBuilder& builder)
        : settings_(settings), model_(model), builder_(builder), state_(start_simplifying(model.surface)),
          full_(model.surface.points, state_.corner_points), places_(model.surface.points) {}

    const Simplification& state() const { return state_; }
    const Array<Vec3>& places() const { return places_; }
    /// In model units.
    float error() const { return error_; }

    void reduce_to(std::uint64_t goal) {
        if (!settings_.lod_error) {
            simplify(state_, goal);
            std::tie(places_, error_) = measure(state_);
            return;
        }
        // The simplifier only estimates distances, so it is held tighter where the measured one is past the cap. If
        // that does not settle it, those places are held still, and all others tighter.
        constexpr int gentle_tries = 7, most_tries = 12;
        constexpr float tighter = 0.4F, still = -1;
        const auto cap = static_cast<float>(*settings_.lod_error);
        Array<float> leeway(places_.size(), 2 * cap / model_.size);
        for (int tries = 0; tries < most_tries; ++tries) {
            Simplification trial = state_;
            simplify(trial, goal, leeway);
            auto [places, error] = measure(trial);
            if (error <= cap) {
                state_ = std::move(trial);
                places_ = std::move(places);
                error_ = error;
                return;
            }
            const Array<unsigned char> strays = NearSurface::strays(full_, {std::move(places), trial.corner_points},
                                                                    trial.point_fates, cap / model_.size);
            for (Index point = 0; point < leeway.size(); ++point) {
                const bool strayed = strays[trial.point_fates[point]] != 0;
                if (tries < gentle_tries)
                    leeway[point] *= strayed ? tighter : 1;
                else
                    leeway[point] = strayed ? still : tighter * leeway[point];
            }
        }
    }

private:
    std::pair<Array<Vec3>, float> measure(const Simplification& state) const {
        Array<Vec3> places = builder_.places_of(state);
        const float distance =
            NearSurface::distance_between(full_, {places, state.corner_points}, state.point_fates) * model_.size;
        return {std::move(places), std::max(distance, error_)};
    }

    const Settings& settings_;
    const ModelSurface& model_;
    const LevelBuilder& builder_;
    Simplification state_;
    NearSurface full_;
    Array<Vec3> places_;
    float error_ = 0;
};

void report_missed_count(const Settings& settings, std::size_t level, std::uint64_t reached, std::uint64_t goal,
                         Diagnostics& diagnostics) {
    std::vector<std::string> causes;
    if (settings.lod_error)
        causes.emplace_back("--lod-error");
    if (!settings.lod_keep.empty())
        causes.emplace_back("--lod-keep");
    if (settings.lod_weights)
        causes.emplace_back("--lod-weights");
    diagnostics.warn("lod-count-missed", fmt::format("level {} has {} where {} were asked for: {}", level,
                                                     counted(reached, "triangle"), with_commas(goal),
                                                     causes.empty() ? "any fewer would leave nothing"
                                                                    : join(causes, " or ") + " stopped it"));
}

} // namespace

Levels generate_levels(const Settings& settings, const Layout& layout, std::span<const CompiledMaterial> materials,
                       std::span<const PlacedMesh> placed, std::vector<IndexedMesh>& meshes, Diagnostics& diagnostics) {
    Levels levels(meshes.size());
    std::vector<bool> kept_materials;
    for (const CompiledMaterial& material : materials)
        kept_materials.push_back(matches_any_wildcards(settings.lod_keep, material.name));
    const ModelSurface surface = make_model_surface(meshes, placed, kept_materials);
    LevelBuilder builder(settings, layout, surface, meshes);
    Chain chain(settings, surface, builder);

    const bool automatic = settings.lod_ratios.empty();
    const auto full = static_cast<double>(chain.state().triangle_count);
    for (const float share : automatic ? automatic_shares(full) : settings.lod_ratios) {
        const std::uint64_t before = chain.state().triangle_count,
                            goal = std::max<std::uint64_t>(std::llround(full * share), 1);
        chain.reduce_to(goal);
        const std::uint64_t reached = chain.state().triangle_count;
        if (automatic &&
            (5 * reached > 4 * before || (chain.error() > most_automatic_error * surface.size && levels.count() > 1)))
            break;
        if (reached > goal)
            report_missed_count(settings, levels.count(), reached, goal, diagnostics);
        builder.add_level(chain.state(), chain.places());
        levels.errors.push_back(chain.error());
    }
    if (settings.geomorph && settings.lod_kind == LodKind::index)
        levels.geomorph_layers = levels.count();
    if (levels.count() == 1)
        diagnostics.note("no-levels", "no level was worth making; name the shares, as in --lod 0.5, to force one");

    // Lines and points are not simplified, so they stay in every level.
    for (Index mesh = 0; mesh < meshes.size(); ++mesh)
        if (meshes[mesh].levels.size() > 1)
            levels.mesh_ranges[mesh].last = 0;
    return levels;
}

} // namespace meshc
