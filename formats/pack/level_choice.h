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

/// The coarsest level whose error is at most `tolerance` pixels, where one model unit covers `pixels_per_unit` pixels.
inline LevelChoice choose_level(const Pack& pack, const Model& model, float pixels_per_unit, float tolerance) {
    const Table<Level> levels = pack.levels[model.levels];
    const float max_error = tolerance / pixels_per_unit;
    std::uint32_t level = 0;
    while (level + 1 < levels.size() && levels[level + 1].error <= max_error)
        ++level;
    if (level + 1 == levels.size())
        return {level, 0};

    // Blending starts at this fraction of the next level's error, but never before this level has taken over.
    constexpr float start_fraction = 0.75F;
    const float end = levels[level + 1].error;
    const float start = (std::max)(levels[level].error, start_fraction * end); // <windows.h> may define a macro `max`.
    const float blend = max_error > start ? (max_error - start) / (end - start) : 0;
    return {level, blend};
}

} // namespace meshc::pack
