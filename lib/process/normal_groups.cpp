#include "lib/process/normal_groups.h"

#include <glm/trigonometric.hpp>

#include <algorithm>

namespace meshc {
namespace {

/// How far rounding can move the dot product of two unit vectors.
constexpr float cosine_noise = 5e-7F;

std::uint64_t key_of(glm::ivec3 cell) {
    return static_cast<std::uint64_t>(cell.x) << 40 | static_cast<std::uint64_t>(cell.y) << 20 |
           static_cast<std::uint64_t>(cell.z);
}

} // namespace

// The angle is rounded to a float first, as in Metasequoia: that is why a facet of 90 smooths right angles.
NormalGroups::NormalGroups(float degrees)
    : least_cosine_(std::min(static_cast<float>(std::cos(double{glm::radians(degrees)})), 1 - cosine_noise)),
      reach_(std::sqrt(2 * (1 - least_cosine_ + 2 * cosine_noise))) {}

glm::ivec3 NormalGroups::cell_of(Vec3 direction) const {
    return (direction + 4.0F) / (2 * reach_);
}

Index NormalGroups::search_cells(Vec3 normal) const {
    Index oldest = count_of(groups_);
    const glm::ivec3 low = cell_of(normal - reach_), high = cell_of(normal + reach_);
    for (int x = low.x; x <= high.x; ++x)
        for (int y = low.y; y <= high.y; ++y)
            for (int z = low.z; z <= high.z; ++z)
                if (const auto cell = cells_.find(key_of({x, y, z})); cell != cells_.end())
                    for (const Index group : cell->second)
                        oldest = group < oldest && accepts(group, normal) ? group : oldest;
    return oldest;
}

void NormalGroups::file_in_cells(Index changed) {
    const bool first_time = cells_.empty();
    for (Index index = first_time ? 0 : changed; index <= changed; ++index) {
        Group& group = groups_[index];
        const std::uint64_t cell = key_of(cell_of(group.direction));
        if (cell == group.cell)
            continue;
        if (group.cell != no_cell)
            std::erase(cells_[group.cell], index);
        cells_[cell].push_back(index);
        group.cell = cell;
    }
}

} // namespace meshc
