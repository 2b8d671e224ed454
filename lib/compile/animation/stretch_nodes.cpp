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

/// For each of the source's nodes, the nearest that stretches it and that the model lacks, up to one that it has.
std::vector<Index> find_missing_stretchers(const Scene& source, std::span<const Index> counterparts) {
    std::vector<bool> is_followed(source.nodes.size());
    std::vector<bool> ends_search = find_stretching_nodes(source);
    for (const Index counterpart : counterparts) {
        if (counterpart != no_index) {
            is_followed[counterpart] = true;
            ends_search[counterpart] = true;
        }
    }
    std::vector<Index> stretchers = nearest_marked_ancestors(source.nodes, ends_search);
    for (Index& stretcher : stretchers)
        if (stretcher != no_index && is_followed[stretcher])
            stretcher = no_index;
    return stretchers;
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
    const std::vector<Index> stretchers = find_missing_stretchers(source, counterparts);
    std::vector<Node> nodes;
    std::vector<Index> new_counterparts;
    std::vector<Index> new_numbers;
    std::map<std::pair<Index, Index>, Index> copies; // By the original, and the copy's parent.
    for (Index index = 0; index < model.nodes.size(); ++index) {
        Node node = std::move(model.nodes[index]);
        if (node.parent != no_index)
            node.parent = new_numbers[node.parent];
        const Index stretcher = counterparts[index] == no_index ? no_index : stretchers[counterparts[index]];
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
