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

    Index count() const { return count_of(errors); }
};

} // namespace meshc
