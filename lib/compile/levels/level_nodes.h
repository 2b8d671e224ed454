// Which nodes of a scene belong to which authored level.
#pragma once

#include "formats/scene/scene.h"
#include "lib/compile/levels/levels.h"

namespace meshc {

struct LevelNode {
    LevelRange range;
    Index original; ///< The node that this is a coarser level of, or else itself.
};

/// For each node. Where the source states no levels, `name_LOD1`, `name_LOD2` and so on are levels of `name` or
/// `name_LOD0`, if there is such a node. They become as visible as that one is, since artists hide the coarser levels
/// while they work.
std::vector<LevelNode> find_named_levels(Scene& scene);

/// Adds a whole model as the level after the last. It uses the scene's materials, bones and morphs of the same names.
void add_level_model(Scene level, Scene& scene, std::vector<LevelNode>& nodes);

/// At least 1. A range that ends implies a level after it.
Index count_levels(std::span<const LevelRange> ranges);

} // namespace meshc
