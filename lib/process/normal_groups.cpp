#include "lib/process/normal_groups.h"

#include "formats/support/trigonometry.h"

#include <glm/trigonometric.hpp>

#include <algorithm>

namespace meshc {
namespace {

/// How far rounding can move the dot product of two unit vectors.
constexpr float cosine_tolerance = 5e-7F;

float min_cosine_for(float degrees) {
    // The angle is rounded to a float first, as in Metasequoia. That is why an angle of 90 smooths right angles.
    const float radians = glm::radians(degrees);
    const auto cosine = static_cast<float>(sine_cosine_of_degrees(glm::degrees(double{radians})).cosine);
    return std::min(cosine, 1 - cosine_tolerance); // Equal normals must always be grouped.
}

/// The cosine of half the angle, with a margin for rounding. Its cone is kept well within a hemisphere, so that no sum
/// of normals in it comes near zero.
float half_angle_cosine(float cosine) {
    constexpr float margin = 1e-4F;
    return std::sqrt((1 + std::max(cosine, 0.0F)) / 2) + margin;
}

/// The distance between two unit vectors that have this cosine, with a margin for rounding.
float chord_length(float cosine) {
    return std::sqrt(2 * (1 - cosine + 2 * cosine_tolerance));
}

/// Packs a cell's coordinates, which are not negative, into one integer.
std::uint64_t cell_key(glm::ivec3 cell) {
    constexpr int bits_per_axis = 20;
    const auto x = static_cast<std::uint64_t>(cell.x);
    const auto y = static_cast<std::uint64_t>(cell.y);
    const auto z = static_cast<std::uint64_t>(cell.z);
    return (x << (2 * bits_per_axis)) | (y << bits_per_axis) | z;
}

} // namespace

NormalGroups::NormalGroups(float degrees)
    : min_cosine_(min_cosine_for(degrees)), min_cosine_to_first_(half_angle_cosine(min_cosine_)),
      search_radius_(chord_length(min_cosine_)) {}

/// A cell is as wide as a search, which therefore covers about two cells on each axis.
glm::ivec3 NormalGroups::cell_of(Vec3 direction) const {
    constexpr float offset = 4; // Keeps coordinates positive: a search reaches about 2 beyond a unit vector.
    return (direction + offset) / (2 * search_radius_);
}

Index NormalGroups::search_grid(Vec3 normal) const {
    Index oldest = count_of(groups_);
    const auto search_cell = [&](glm::ivec3 coordinates) {
        const auto cell = cells_.find(cell_key(coordinates));
        if (cell == cells_.end())
            return;
        for (const Index group : cell->second)
            if (group < oldest && accepts(group, normal))
                oldest = group;
    };

    const glm::ivec3 low = cell_of(normal - search_radius_);
    const glm::ivec3 high = cell_of(normal + search_radius_);
    for (int x = low.x; x <= high.x; ++x)
        for (int y = low.y; y <= high.y; ++y)
            for (int z = low.z; z <= high.z; ++z)
                search_cell({x, y, z});
    return oldest;
}

void NormalGroups::update_grid(Index changed) {
    if (uses_grid()) {
        move_to_cell(changed);
        return;
    }
    for (Index group = 0; group < groups_.size(); ++group)
        move_to_cell(group);
}

/// Lists the group in the cell of its current direction, and in no other.
void NormalGroups::move_to_cell(Index group) {
    const std::uint64_t old_cell = groups_[group].cell;
    const std::uint64_t new_cell = cell_key(cell_of(groups_[group].direction));
    if (new_cell == old_cell)
        return;
    if (old_cell != no_cell)
        std::erase(cells_[old_cell], group);
    cells_[new_cell].push_back(group);
    groups_[group].cell = new_cell;
}

} // namespace meshc
