#pragma once

#include "formats/scene/scene.h"

namespace meshc {

/// A model's levels of detail, whether authored or generated. Their geometry is in the meshes.
struct Levels {
    /// One level, which has all these meshes.
    explicit Levels(std::size_t mesh_count) : mesh_ranges(mesh_count) {}

    std::vector<float> errors{0};        ///< Each level's distance from level 0, in model units.
    std::vector<LevelRange> mesh_ranges; ///< For each mesh, the levels that draw its finest form.
    Index geomorph_layers = 1;           ///< One for each level, where levels share their vertices.
    /// For each level, how large a change a viewer outside the model sees, in model units. It never falls from level to
    /// level. It is usually below the level's entry in `errors`, but may be above it, as when shading changes. If this
    /// list is shorter than `errors`, those take its place.
    std::vector<float> visible_errors{0};

    Index count() const { return count_of(errors); }
};

} // namespace meshc
