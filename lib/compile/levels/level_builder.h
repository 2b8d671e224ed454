#pragma once

#include "lib/compile/layout/layout.h"
#include "lib/compile/levels/model_surface.h"
#include "lib/compile/settings.h"
#include "lib/process/leaf_growth.h"
#include "lib/process/level_fit.h"

namespace meshc {

/// Turns the stages of a simplification into levels of the meshes, of the kind that the settings ask for.
class LevelBuilder {
public:
    /// All but the plants must outlive it.
    LevelBuilder(const Settings& settings, const Layout& layout, const ModelSurface& model,
                 std::span<const Plant> plants, std::vector<IndexedMesh>& meshes);

    /// The vertices of a level made from this state, in the surface's space. Only the `rebuilt` kind has wedge changes.
    /// `max_errors` is as in `simplify`.
    LevelFit shape_level(const Simplification& state, std::span<const float> max_errors) const;

    /// Adds a level to each mesh of triangles. `fit` is from `shape_level`. With `--geomorph`, it also gives the
    /// previous level its targets.
    void add_level(const Simplification& state, const LevelFit& fit);

private:
    struct NewVertex {
        Index source_wedge; ///< The wedge whose vertex it copies.
        Index point;        ///< Where it lies.
    };

    Index target_wedge(const Simplification& state, Index wedge) const;
    Vec3 original_position(Index point) const;
    Array<Index> assign_vertices(const Simplification& state, const LevelFit& fit);
    void append_new_vertices(const LevelFit& fit, Index mesh, std::span<const NewVertex> added);
    void add_blocks(const Simplification& state, std::span<const Index> level_vertices);
    void add_moves(const Simplification& state, std::span<const Index> level_vertices);
    void add_geomorph_targets(std::span<const Index> level_vertices);

    const Settings& settings_;
    const Layout& layout_;
    const ModelSurface& model_;
    std::vector<IndexedMesh>& meshes_;
    LeafGrowth leaf_growth_;
    Array<Index> previous_vertices_;  ///< Each wedge's vertex in the last level that was added.
    Array<Index> previous_triangles_; ///< The surface's triangles that remain in that level.
    Index level_count_ = 1;
};

} // namespace meshc
