#include "lib/compile/levels/namesakes.h"

#include "formats/scene/box_tree.h"
#include "lib/compile/animation/counterparts.h"

#include <map>

namespace meshc {
namespace {

/// As a share of the diagonal of all the nodes. Exporters' rounding stays below it.
constexpr float same_place_tolerance = 1e-4F;

/// Indices in rising order, by name.
using NamesakeGroups = std::map<std::string_view, std::vector<Index>>;

template <class Item>
NamesakeGroups group_namesakes(const std::vector<Item>& items) {
    NamesakeGroups groups;
    for (Index index = 0; index < items.size(); ++index)
        groups[items[index].name].push_back(index);
    return groups;
}

/// Counterparts can have names that are merely alike. This replaces each such, and each that is missing, with the first
/// of the model's items that has the very name, or with `no_index`.
template <class Item>
std::vector<Index> require_equal_names(std::vector<Index> counterparts, const std::vector<Item>& level,
                                       const std::vector<Item>& model) {
    const NamesakeGroups groups = group_namesakes(model);
    for (Index index = 0; index < level.size(); ++index) {
        Index& counterpart = counterparts[index];
        if (counterpart != no_index && model[counterpart].name == level[index].name)
            continue;
        const auto group = groups.find(level[index].name);
        counterpart = group == groups.end() ? no_index : group->second.front();
    }
    return counterparts;
}

/// In model space.
Array<Vec3> node_origins(const std::vector<Node>& nodes) {
    Array<Vec3> origins;
    for (const Transform& frame : model_transforms(nodes))
        origins.emplace_back(frame[3]);
    return origins;
}

/// The model's nodes of one name, by where they rest.
class NamesakePlaces {
public:
    NamesakePlaces(std::span<const Index> nodes, std::span<const Vec3> origins)
        : nodes_(nodes), origins_(origins), tree_(point_boxes(gather(origins, nodes))) {}

    /// The node nearest to `position`, if it is under half as far away as `suggested`; else that. Of equally near ones,
    /// the first.
    Index nearest_or(Index suggested, Vec3 position) const {
        Index best = no_index;
        float best_squared = squared_length(origins_[suggested] - position) / 4;
        tree_.search(position, best_squared, [&](Index item) {
            const float squared = squared_length(origins_[nodes_[item]] - position);
            if (squared < best_squared || (squared == best_squared && nodes_[item] < best)) {
                best_squared = squared;
                best = nodes_[item];
            }
            return best_squared;
        });
        return best == no_index ? suggested : best;
    }

private:
    static std::vector<Box> point_boxes(std::span<const Vec3> points) {
        std::vector<Box> boxes;
        for (const Vec3 point : points)
            boxes.push_back({point, point});
        return boxes;
    }

    std::span<const Index> nodes_;
    std::span<const Vec3> origins_;
    BoxTree tree_;
};

} // namespace

std::vector<Index> find_namesake_nodes(const std::vector<Node>& level, const std::vector<Node>& model) {
    std::vector<Index> namesakes = require_equal_names(find_node_counterparts(level, model), level, model);

    // The hierarchy tells siblings apart only by their order, but a level may reorder them or leave some out.
    const Array<Vec3> level_origins = node_origins(level);
    const Array<Vec3> model_origins = node_origins(model);
    const float tolerance = same_place_tolerance * glm::length(box_of(model_origins).size());
    const NamesakeGroups level_groups = group_namesakes(level);
    for (const auto& [name, candidates] : group_namesakes(model)) {
        const auto group = level_groups.find(name);
        if (candidates.size() == 1 || group == level_groups.end())
            continue;
        const NamesakePlaces places(candidates, model_origins);
        for (const Index node : group->second)
            if (glm::distance(level_origins[node], model_origins[namesakes[node]]) > tolerance)
                namesakes[node] = places.nearest_or(namesakes[node], level_origins[node]);
    }
    return namesakes;
}

std::vector<Index> find_namesake_morphs(const Scene& level, const Scene& model, std::span<const Index> namesake_nodes) {
    return require_equal_names(find_morph_counterparts(level, model, namesake_nodes), level.rig.morphs,
                               model.rig.morphs);
}

} // namespace meshc
