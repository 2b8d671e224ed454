// Levels of detail that the artist made. Each is an object like any other, that is drawn in only some levels.
#pragma once

#include "lib/compile/assemble/compiled_model.h"

namespace meshc {

/// Makes each `name_LOD1`, `name_LOD2` and so on a level of `name` or `name_LOD0`, if there is such a node.
void find_named_levels(Scene& scene);

/// Adds a whole model as the level after the last.
void add_level_model(Scene level, Scene& scene);

/// 1 if no level is authored.
Index count_authored_levels(const Scene& scene);

/// Sets `moves` for each mesh that has the very faces of its original.
void find_moved_meshes(std::vector<PlacedMesh>& placed);

/// Notes on each corner of the original which vertex of `moved` takes its place, so that dedup keeps them apart.
void link_corners(const PlacedMesh& moved, std::span<const Index> corner_vertices, Mesh& original);

/// Folds each moved mesh into its original, measures the levels, and aims their geomorphs.
void finish_authored_levels(const Settings& settings, std::span<const PlacedMesh> placed,
                            std::vector<IndexedMesh>& meshes, CompiledModel& model);

} // namespace meshc
