#pragma once

#include "formats/scene/scene.h"

namespace meshc {

/// A model's levels of detail, whether authored or generated. Their geometry is in the meshes.
struct Levels {
    /// One level, which has all these meshes.
    explicit Levels(std::size_t mesh_count) : mesh_ranges(mesh_count) {}

    // For each level, in model units. They never fall from one level to the next.
    std::vector<float> errors{0}; ///< Its distance from level 0.
    /// How large a change a viewer outside the model sees. It is usually below the distance, but may be above it, as
    /// when shading changes.
    std::vector<float> visible_errors{0};

    std::vector<LevelRange> mesh_ranges; ///< For each mesh, the levels that draw its finest form.
    Index geomorph_layers = 1;           ///< One for each level, where levels share their vertices.

    Index count() const { return count_of(errors); }
};

} // namespace meshc
