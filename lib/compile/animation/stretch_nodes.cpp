#include "lib/compile/animation/stretch_nodes.h"

#include "formats/scene/trs.h"
#include "lib/compile/animation/counterparts.h"
#include "lib/compile/animation/motion_product.h"

#include <map>

namespace meshc {
namespace {

bool is_uneven_scale(const pack::Key& key) {
    return !scales_evenly(to_transform({.scale = {key.value[0], key.value[1], key.value[2]}}));
}

/// By node: whether it scales unevenly, at rest or in a clip.
std::vector<bool> find_stretching_nodes(const Scene& scene) {
    std::vector<bool> stretches;
    for (const Node& node : scene.nodes)
        stretches.push_back(!scales_evenly(node.local));
    for (const Clip& clip : scene.rig.clips)
        for (const Track& track : clip.tracks)
            if (track.property == pack::Property::scale && std::ranges::any_of(track.keys, is_uneven_scale))
                stretches[track.target] = true;
    return stretches;
}

/// The source's node that `stretched` hangs from, if `node` hangs from it too, directly or through one more node.
/// That is how a child stays clear of its parent's scale. Otherwise `no_index`.
Index find_shared_parent(const std::vector<Node>& nodes, Index stretched, Index node) {
    const Index shared = nodes[stretched].parent;
    const Index parent = nodes[node].parent;
    if (parent == no_index || parent == stretched)
        return no_index;
    return parent == shared || nodes[parent].parent == shared ? shared : no_index;
}

/// For each of the model's nodes, the source's node that it lacks above it, or `no_index`.
std::vector<Index> find_missing_nodes(const Scene& source, const Scene& model, std::span<const Index> counterparts) {
    const std::vector<bool> stretches = find_stretching_nodes(source);
    std::vector<bool> is_followed(source.nodes.size());
    std::vector<bool> ends_search = stretches;
    for (const Index counterpart : counterparts) {
        if (counterpart != no_index) {
            is_followed[counterpart] = true;
            ends_search[counterpart] = true;
        }
    }
    const std::vector<Index> nearest = nearest_marked_ancestors(source.nodes, ends_search);

    std::vector<Index> missing(model.nodes.size(), no_index);
    for (Index node = 0; node < missing.size(); ++node) {
        const Index counterpart = counterparts[node];
        if (counterpart == no_index)
            continue;
        const Index parent = model.nodes[node].parent;
        const Index source_parent = parent == no_index ? no_index : counterparts[parent];
        Index wanted = no_index;
        if (source_parent != no_index && stretches[source_parent])
            wanted = find_shared_parent(source.nodes, source_parent, counterpart);
        if (wanted == no_index)
            wanted = nearest[counterpart];
        if (wanted != no_index && !is_followed[wanted])
            missing[node] = wanted;
    }
    return missing;
}

void renumber_rig(std::span<const Index> new_numbers, Rig& rig) {
    for (Joint& joint : rig.joints)
        joint.node = new_numbers[joint.node];
    for (Clip& clip : rig.clips)
        for (Track& track : clip.tracks)
            if (track.property != pack::Property::weight)
                track.target = new_numbers[track.target];
}

} // namespace

void copy_stretch_nodes(const Scene& source, Scene& model, std::vector<Index>& counterparts) {
    const std::vector<Index> missing = find_missing_nodes(source, model, counterparts);
    std::vector<Node> nodes;
    std::vector<Index> new_counterparts;
    std::vector<Index> new_numbers;
    std::map<std::pair<Index, Index>, Index> copies; // By the original, and the copy's parent.
    for (Index index = 0; index < model.nodes.size(); ++index) {
        Node node = std::move(model.nodes[index]);
        if (node.parent != no_index)
            node.parent = new_numbers[node.parent];
        const Index stretcher = missing[index];
        if (stretcher != no_index) {
            const auto [copy, is_new] = copies.try_emplace({stretcher, node.parent}, count_of(nodes));
            if (is_new) {
                const Node& original = source.nodes[stretcher];
                nodes.push_back(
                    {.name = original.name, .parent = node.parent, .has_generated_name = original.has_generated_name});
                new_counterparts.push_back(stretcher);
            }
            node.parent = copy->second;
        }
        new_numbers.push_back(count_of(nodes));
        nodes.push_back(std::move(node));
        new_counterparts.push_back(counterparts[index]);
    }
    model.nodes = std::move(nodes);
    counterparts = std::move(new_counterparts);
    renumber_rig(new_numbers, model.rig);
}

std::vector<bool> find_spare_stretch_nodes(const Scene& model, std::span<const Index> counterparts) {
    std::vector<bool> is_spare(model.nodes.size());
    for (Index index = 0; index < model.nodes.size(); ++index) {
        const Node& node = model.nodes[index];
        is_spare[index] = counterparts[index] == no_index && node.objects.empty() && !scales_evenly(node.local);
    }
    for (const Joint& joint : model.rig.joints)
        is_spare[joint.node] = false;

    std::vector<bool> has_children(model.nodes.size());
    for (Index index = 0; index < model.nodes.size(); ++index) {
        const Index parent = model.nodes[index].parent;
        if (parent == no_index)
            continue;
        has_children[parent] = true;
        if (counterparts[index] == no_index)
            is_spare[parent] = false;
    }
    for (Index index = 0; index < model.nodes.size(); ++index)
        is_spare[index] = is_spare[index] && has_children[index];
    return is_spare;
}

} // namespace meshc
