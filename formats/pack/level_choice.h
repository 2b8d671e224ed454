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

/// Which of a level's two errors to go by.
enum class ErrorMeasure {
    worst_distance, ///< `Level::error`, which counts hidden surfaces too.
    visible,        ///< `Pack::visible_error`.
};

/// The coarsest level whose error is at most `tolerance` pixels, where one model unit covers `pixels_per_unit` pixels.
inline LevelChoice choose_level(const Pack& pack, const Model& model, float pixels_per_unit, float tolerance,
                                ErrorMeasure measure) {
    const Table<Level> levels = pack.levels[model.levels];
    const auto error_of = [&](std::uint32_t level) {
        return measure == ErrorMeasure::visible ? pack.visible_error(model, level) : levels[level].error;
    };
    const float max_error = tolerance / pixels_per_unit;
    std::uint32_t level = 0;
    while (level + 1 < levels.size() && error_of(level + 1) <= max_error)
        ++level;
    if (level + 1 == levels.size())
        return {level, 0};

    // Blending starts at this fraction of the next level's error, but never before this level has taken over.
    constexpr float start_fraction = 0.75F;
    const float end = error_of(level + 1);
    const float start = (std::max)(error_of(level), start_fraction * end); // <windows.h> may define a macro `max`.
    const float blend = max_error > start ? (max_error - start) / (end - start) : 0;
    return {level, blend};
}

/// The same, by the worst distance.
inline LevelChoice choose_level(const Pack& pack, const Model& model, float pixels_per_unit, float tolerance) {
    return choose_level(pack, model, pixels_per_unit, tolerance, ErrorMeasure::worst_distance);
}

} // namespace meshc::pack
