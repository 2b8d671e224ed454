#include "lib/compile/levels/level_nodes.h"

#include "formats/support/text.h"
#include "lib/compile/levels/namesakes.h"

#include <algorithm>
#include <map>
#include <set>

namespace meshc {
namespace {

struct LevelName {
    std::string base;
    Index number = 0;
};

/// "hull_LOD2" is "hull" and 2; any other name is itself and 0.
LevelName split_level_name(const std::string& name) {
    constexpr std::string_view marker = "_lod";
    if (name.size() <= marker.size())
        return {name};
    const std::size_t base_size = name.size() - marker.size() - 1;
    const bool has_marker = equal_ignoring_case(name.substr(base_size, marker.size()), marker);
    const bool ends_in_digit = name.back() >= '0' && name.back() <= '9';
    if (!has_marker || !ends_in_digit)
        return {name};
    return {name.substr(0, base_size), static_cast<Index>(name.back() - '0')};
}

/// The nodes that are levels of one object, by the numbers in their names.
using Family = std::map<Index, Index>;

/// By their base names. Each has a number 0, and at least one more.
std::map<std::string, Family> find_families(const std::vector<Node>& nodes) {
    std::map<std::string, Family> families;
    for (Index node = 0; node < nodes.size(); ++node) {
        if (nodes[node].levels != LevelRange{})
            continue;
        const LevelName name = split_level_name(nodes[node].name);
        families[name.base].emplace(name.number, node);
    }
    std::erase_if(families, [](const auto& entry) { return entry.second.size() < 2 || !entry.second.contains(0); });
    return families;
}

/// The level of each number that occurs, so that a model with only _LOD0 and _LOD2 has two levels.
std::map<Index, Index> number_levels(const std::map<std::string, Family>& families) {
    std::set<Index> numbers;
    for (const auto& [base, family] : families)
        for (const auto& [number, node] : family)
            numbers.insert(number);
    std::map<Index, Index> levels;
    for (const Index number : numbers)
        levels.emplace(number, count_of(levels));
    return levels;
}

bool has_faces(const Scene& scene, const Node& node) {
    return std::any_of(node.objects.begin(), node.objects.end(),
                       [&](Index object) { return scene.objects[object].mesh.face_count() > 0; });
}

/// What hangs from a group or a coarser level goes with it. What hangs from an original stays in all levels.
void inherit_ranges(const Scene& scene, const std::map<std::string, Family>& families, std::vector<LevelNode>& nodes) {
    for (Index index = 0; index < nodes.size(); ++index) {
        const Index parent = scene.nodes[index].parent;
        if (parent == no_index || nodes[index].range != LevelRange{} || nodes[parent].range == LevelRange{})
            continue;
        const Node& parent_node = scene.nodes[parent];
        const bool parent_is_original = nodes[parent].range.first == 0 && has_faces(scene, parent_node) &&
                                        families.contains(split_level_name(parent_node.name).base);
        if (!parent_is_original)
            nodes[index].range = nodes[parent].range;
    }
}

/// The nodes, without the levels' numbers in their names.
std::vector<Node> with_base_names(std::vector<Node> nodes) {
    for (Node& node : nodes)
        node.name = split_level_name(node.name).base;
    return nodes;
}

/// For each node of a level's own file, the node of the scene that it moves with, or `no_index`.
std::vector<Index> find_originals(const Scene& level, const Scene& scene, std::span<const LevelNode> nodes) {
    std::vector<Index> originals = find_namesake_nodes(with_base_names(level.nodes), with_base_names(scene.nodes));
    for (Index& original : originals)
        if (original != no_index)
            original = nodes[original].original; // The namesake may itself belong to a coarser level.
    return originals;
}

/// Moves the level's images into the scene, and those of its materials that the scene lacks.
void adopt_materials(Scene& level, Scene& scene) {
    std::map<std::pair<std::string, bool>, Index> known; // By name, and whether it shows vertex colours.
    for (Index index = 0; index < scene.materials.size(); ++index)
        known.try_emplace({scene.materials[index].name, scene.materials[index].vertex_colors}, index);

    std::vector<Index> remap;
    for (Material& material : level.materials) {
        const auto namesake = known.find({material.name, material.vertex_colors});
        if (namesake != known.end()) {
            remap.push_back(namesake->second);
            continue;
        }
        for_each_texture(material, [&](TextureUse& use) { use.image += count_of(scene.images); });
        remap.push_back(count_of(scene.materials));
        scene.materials.push_back(std::move(material));
    }
    append(scene.images, level.images);
    for (Object& object : level.objects)
        for (Index& material : object.mesh.face_materials)
            material = remap[material];
}

void renumber_rig_channels(Index first_joint, std::span<const Index> morph_remap, Channels& channels) {
    for (Channel& channel : channels) {
        if (is_morph_channel(channel.kind))
            channel.set = morph_remap[channel.set];
        if (channel.kind == ChannelKind::joints)
            for (float& joint : channel.values)
                joint += static_cast<float>(first_joint);
    }
}

/// Has the level's meshes use the scene's bones and morphs of the same names. Its nodes must not be added yet.
void adopt_rig(std::span<const Index> originals, Scene& level, Scene& scene) {
    const Index first_joint = count_of(scene.rig.joints);
    for (const Joint& joint : level.rig.joints) {
        const Index original = originals[joint.node];
        const Index node = original != no_index ? original : count_of(scene.nodes) + joint.node;
        scene.rig.joints.push_back({node, joint.inverse_bind});
    }

    std::vector<Index> morph_remap = find_namesake_morphs(level, scene, originals);
    for (Index morph = 0; morph < morph_remap.size(); ++morph) {
        if (morph_remap[morph] != no_index)
            continue;
        morph_remap[morph] = count_of(scene.rig.morphs);
        scene.rig.morphs.push_back(level.rig.morphs[morph]);
    }

    for (Object& object : level.objects) {
        renumber_rig_channels(first_joint, morph_remap, object.mesh.point_channels);
        renumber_rig_channels(first_joint, morph_remap, object.mesh.corner_channels);
    }
}

/// Ends all the levels that the scene has so far, and returns the number of the next.
Index start_next_level(const Scene& scene, std::vector<LevelNode>& nodes) {
    std::vector<LevelRange> ranges;
    for (Index node = 0; node < nodes.size(); ++node)
        if (!scene.nodes[node].objects.empty())
            ranges.push_back(nodes[node].range);
    const Index level = count_levels(ranges);
    for (LevelNode& node : nodes)
        node.range.last = std::min(node.range.last, level - 1);
    return level;
}

} // namespace

std::vector<LevelNode> find_named_levels(Scene& scene) {
    std::vector<LevelNode> nodes;
    for (Index node = 0; node < scene.nodes.size(); ++node)
        nodes.push_back({scene.nodes[node].levels, node});

    const std::map<std::string, Family> families = find_families(scene.nodes);
    const std::map<Index, Index> levels = number_levels(families);
    for (const auto& [base, family] : families) {
        const Index original = family.at(0);
        Index previous = no_index;
        for (const auto& [number, node] : family) {
            const Index level = levels.at(number);
            nodes[node] = {{level, no_index}, original};
            scene.nodes[node].visible = scene.nodes[original].visible;
            if (previous != no_index)
                nodes[previous].range.last = level - 1;
            previous = node;
        }
    }
    inherit_ranges(scene, families, nodes);
    return nodes;
}

void add_level_model(Scene level, Scene& scene, std::vector<LevelNode>& nodes) {
    MESHC_ASSERT(nodes.size() == scene.nodes.size());
    const LevelRange range{start_next_level(scene, nodes), no_index};
    const std::vector<Index> originals = find_originals(level, scene, nodes);
    adopt_materials(level, scene);
    adopt_rig(originals, level, scene);

    const Index first_object = count_of(scene.objects);
    for (Object& object : level.objects)
        scene.objects.push_back(std::move(object));

    const Index first_node = count_of(scene.nodes);
    for (Node& node : level.nodes) {
        if (node.parent != no_index)
            node.parent += first_node;
        for (Index& object : node.objects)
            object += first_object;
        const Index original = originals[count_of(scene.nodes) - first_node];
        nodes.push_back({range, original != no_index ? original : count_of(scene.nodes)});
        scene.nodes.push_back(std::move(node));
    }
}

Index count_levels(std::span<const LevelRange> ranges) {
    Index count = 1;
    for (const LevelRange& range : ranges) {
        count = std::max(count, range.first + 1);
        if (range.last != no_index)
            count = std::max(count, range.last + 2);
    }
    return count;
}

} // namespace meshc
