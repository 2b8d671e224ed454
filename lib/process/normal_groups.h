#pragma once

#include "formats/scene/geometry.h"
#include "formats/support/array.h"

#include <unordered_map>

namespace meshc {

/// Groups the faces around one point greedily, as Metasequoia does: each face joins the oldest group whose running mean
/// normal is within the smoothing angle of its own, or starts a new group.
///
/// The methods that run for every corner of a mesh are defined here, so that they are inlined.
class NormalGroups {
public:
    explicit NormalGroups(float degrees);

    /// Starts on another point.
    void clear() {
        groups_.clear();
        if (uses_grid())
            cells_ = {};
    }

    /// Adds a face's unit normal, and returns its group.
    Index add(Vec3 normal, float weight) {
        const Index group = uses_grid() ? search_grid(normal) : search_all(normal);
        if (group == groups_.size())
            groups_.push_back({.sum = normal * weight, .direction = normal});
        else
            groups_[group].add(normal * weight);

        if (groups_.size() > max_groups_to_scan)
            update_grid(group);
        return group;
    }

    /// Whether a face is within half the smoothing angle of the point's first. If all of them are, then so is their
    /// running mean, and they form one group.
    bool is_near_first(Vec3 first, Vec3 normal) const { return glm::dot(first, normal) >= min_cosine_to_first_; }

    /// The group's unit mean normal.
    Vec3 direction(Index group) const { return groups_[group].direction; }

private:
    /// Past this many groups, as at the tip of a fine cone, they are found through a sparse grid of their directions.
    static constexpr std::size_t max_groups_to_scan = 32;
    static constexpr std::uint64_t no_cell = ~std::uint64_t{0};

    struct Group {
        Vec3 sum;
        Vec3 direction;
        std::uint64_t cell = no_cell; ///< Its key in `cells_`.

        void add(Vec3 weighted_normal) {
            sum += weighted_normal;
            const float squared = squared_length(sum);
            if (squared > 0)
                direction = sum * (1 / std::sqrt(squared));
        }
    };

    bool uses_grid() const { return !cells_.empty(); }
    bool accepts(Index group, Vec3 normal) const { return glm::dot(groups_[group].direction, normal) >= min_cosine_; }

    /// The oldest group that accepts the normal, or the number of groups if none does.
    Index search_all(Vec3 normal) const {
        Index group = 0;
        while (group < groups_.size() && !accepts(group, normal))
            ++group;
        return group;
    }

    /// The same result as `search_all`.
    Index search_grid(Vec3 normal) const;

    /// Builds the grid if there is none, or else updates it for the one group that changed.
    void update_grid(Index changed);
    void move_to_cell(Index group);
    glm::ivec3 cell_of(Vec3 direction) const;

    float min_cosine_;
    float min_cosine_to_first_;
    float search_radius_; ///< No accepted normal is farther than this from its group's direction.
    std::vector<Group> groups_;
    std::unordered_map<std::uint64_t, std::vector<Index>> cells_;
};

} // namespace meshc
