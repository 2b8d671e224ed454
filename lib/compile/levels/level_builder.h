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

    /// Where each point of the surface would be in a level made from this state.
    Array<Vec3> places_of(const Simplification& state) const;

    /// Adds a level to each mesh of triangles. With `--geomorph`, it also gives the level before its targets.
    void add_level(const Simplification& state, const Array<Vec3>& places);

private:
    struct NewVertex {
        Index wedge;  ///< The one that it stands for.
        Index source; ///< The wedge whose vertex it copies.
        Index point;
    };

    void assign_vertices(const Simplification& state, const Array<Vec3>& places, Array<Index>& vertices);
    void append_new_vertices(const Simplification& state, const Array<Vec3>& places, Index mesh,
                             std::span<const NewVertex> added);
    void add_blocks(const Simplification& state, const Array<Index>& vertices);
    void add_moves(const Simplification& state, const Array<Index>& vertices);
    void add_targets(const Array<Index>& vertices);

    const Settings& settings_;
    const Layout& layout_;
    const ModelSurface& model_;
    std::vector<IndexedMesh>& meshes_;
    Array<Index> point_wedges_;    ///< The first at each point.
    Array<Index> latest_vertices_; ///< What stands for each wedge in the latest level.
    Array<Index> latest_triangles_;
    Index level_count_ = 1;
};

} // namespace meshc
