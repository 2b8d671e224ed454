// Picks a level of detail by how large its error looks. Standard C++17.
#pragma once

#include "formats/pack/reader.h"

#include <algorithm>

namespace meshc::pack {

struct LevelChoice {
    std::uint32_t level = 0;
    /// How far to morph or fade towards the next level: it reaches 1 just as that level takes over.
    float blend = 0;
};

/// The coarsest level whose error is at most `tolerance` pixels, where one unit of the model covers `pixels_a_unit`.
inline LevelChoice choose_level(const Pack& pack, const Model& model, float pixels_a_unit, float tolerance) {
    const Table<Level> levels = pack.levels[model.levels];
    const float allowed = tolerance / pixels_a_unit;
    std::uint32_t level = 0;
    while (level + 1 < levels.size() && levels[level + 1].error <= allowed)
        ++level;
    if (level + 1 == levels.size())
        return {level, 0};
    const float end = levels[level + 1].error, start = std::max(levels[level].error, 0.75F * end);
    return {level, allowed > start ? (allowed - start) / (end - start) : 0};
}

} // namespace meshc::pack
