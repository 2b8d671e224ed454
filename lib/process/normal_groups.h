#pragma once

#include "formats/scene/geometry.h"
#include "formats/support/array.h"

#include <unordered_map>

namespace meshc {

/// The faces round one point, gathered greedily as Metasequoia does: each joins the oldest group whose running mean
/// is within the angle of it, or starts a new one.
class NormalGroups {
public:
    explicit NormalGroups(float degrees);

    /// Starts on another point.
    void clear() {
        groups_.clear();
        if (!cells_.empty())
            cells_ = {};
    }

    /// Adds a face's unit normal, and gives its group.
    Index add(Vec3 normal, float weight) {
        Index group = 0;
        if (!cells_.empty())
            group = search_cells(normal);
        else
            while (group < groups_.size() && !accepts(group, normal))
                ++group;

        if (group == groups_.size()) {
            groups_.push_back({normal * weight, normal});
        } else {
            groups_[group].sum += normal * weight;
            if (const float squared = squared_length(groups_[group].sum); squared > 0)
                groups_[group].direction = groups_[group].sum * (1 / std::sqrt(squared));
        }
        if (groups_.size() > most_groups_to_scan)
            file_in_cells(group);
        return group;
    }

    Vec3 direction(Index group) const { return groups_[group].direction; }

private:
    /// Past this many, as at the tip of a fine cone, groups are found through a grid over the sphere of directions.
    static constexpr std::size_t most_groups_to_scan = 32;
    static constexpr std::uint64_t no_cell = ~std::uint64_t{0};

    struct Group {
        Vec3 sum;
        Vec3 direction;
        std::uint64_t cell = no_cell;
    };

    bool accepts(Index group, Vec3 normal) const { return glm::dot(groups_[group].direction, normal) >= least_cosine_; }
    glm::ivec3 cell_of(Vec3 direction) const;
    Index search_cells(Vec3 normal) const;
    void file_in_cells(Index changed);

    float least_cosine_;
    float reach_; ///< No accepted normal is farther than this from its group's direction.
    std::vector<Group> groups_;
    std::unordered_map<std::uint64_t, std::vector<Index>> cells_;
};

} // namespace meshc
