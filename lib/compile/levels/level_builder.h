#pragma once

#include "lib/compile/layout/layout.h"
#include "lib/compile/levels/model_surface.h"
#include "lib/compile/settings.h"

namespace meshc {

/// Turns the stages of a simplification into levels of the meshes, of the kind that the settings ask for.
class LevelBuilder {
public:
    /// All of these must outlive it.
    LevelBuilder(const Settings& settings, const Layout& layout, const ModelSurface& model,
                 std::vector<IndexedMesh>& meshes);

    /// The position of each point of the surface in a level made from this state, in the surface's space.
    Array<Vec3> point_positions(const Simplification& state) const;

    /// Adds a level to each mesh of triangles. `positions` are the state's `point_positions`. With `--geomorph`, it
    /// also gives the previous level its targets.
    void add_level(const Simplification& state, std::span<const Vec3> positions);

private:
    struct NewVertex {
        Index source_wedge; ///< The wedge whose vertex it copies.
        Index point;        ///< Where it lies.
    };

    Index target_wedge(const Simplification& state, Index wedge) const;
    Vec3 original_position(Index point) const;
    Array<Index> assign_vertices(const Simplification& state, std::span<const Vec3> positions);
    void append_new_vertices(const Simplification& state, std::span<const Vec3> positions, Index mesh,
                             std::span<const NewVertex> added);
    void add_blocks(const Simplification& state, std::span<const Index> level_vertices);
    void add_moves(const Simplification& state, std::span<const Index> level_vertices);
    void add_geomorph_targets(std::span<const Index> level_vertices);

    const Settings& settings_;
    const Layout& layout_;
    const ModelSurface& model_;
    std::vector<IndexedMesh>& meshes_;
    Array<Index> first_wedges_;       ///< The first wedge at each point.
    Array<Index> previous_vertices_;  ///< Each wedge's vertex in the last level that was added.
    Array<Index> previous_triangles_; ///< The surface's triangles that remain in that level.
    Index level_count_ = 1;
};

} // namespace meshc
