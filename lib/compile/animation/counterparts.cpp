#include "lib/compile/animation/counterparts.h"

#include "formats/support/text.h"

#include <algorithm>
#include <functional>
#include <list>
#include <map>

namespace meshc {
namespace {

/// Makes the key by which names are compared.
using NameKey = std::string (*)(std::string_view name);

std::string exact_key(std::string_view name) {
    return std::string(name);
}

/// Exporters replace the signs that their format forbids, so that `Bip01 Head` becomes `Bip01_Head`.
std::string unpunctuated_key(std::string_view name) {
    constexpr std::string_view punctuation = " _.:|[]";
    std::string key = to_lower(name);
    std::erase_if(key, [&](char letter) { return punctuation.find(letter) != std::string_view::npos; });
    return key;
}

/// Without a namespace such as `mixamorig:`, or a path such as `rig|`.
std::string unqualified_key(std::string_view name) {
    return unpunctuated_key(name.substr(name.find_last_of(":|") + 1));
}

/// Also without the deformer's name, as in `blendShape1.smile`. A number after the dot is no name by itself.
std::string unqualified_morph_key(std::string_view name) {
    const std::string_view last_part = name.substr(name.rfind('.') + 1);
    const bool is_number = last_part.find_first_not_of("0123456789") == std::string_view::npos;
    return unqualified_key(is_number ? name : last_part);
}

/// Indices in rising order, by key.
using NameIndex = std::map<std::string, std::vector<Index>>;

/// The nodes of one of the two files.
struct MatchSide {
    const std::vector<Node>& nodes;
    std::vector<Index> partners; ///< Nodes of the other file.
    std::vector<bool> has_children;

    explicit MatchSide(const std::vector<Node>& all)
        : nodes(all), partners(all.size(), no_index), has_children(all.size()) {
        for (const Node& node : nodes)
            if (node.parent != no_index)
                has_children[node.parent] = true;
    }

    bool is_free(Index node) const { return partners[node] == no_index; }
    bool is_named(Index node) const { return !nodes[node].name.empty() && !nodes[node].has_generated_name; }

    NameIndex free_named_nodes(NameKey key, bool with_generated = false) const {
        NameIndex index;
        for (Index node = 0; node < nodes.size(); ++node)
            if (is_free(node) && (with_generated || is_named(node)))
                index[key(nodes[node].name)].push_back(node);
        return index;
    }

    /// The nearest node above each that has a partner or a key.
    std::vector<Index> anchors(const std::map<Index, std::string>& keys) const {
        std::vector<bool> is_anchor(nodes.size());
        for (Index node = 0; node < nodes.size(); ++node)
            is_anchor[node] = !is_free(node) || keys.contains(node);
        return nearest_marked_ancestors(nodes, is_anchor);
    }

    /// A node without a name is known only by whether it has children.
    std::map<Index, std::string> unnamed_keys() const {
        std::map<Index, std::string> keys;
        for (Index node = 0; node < nodes.size(); ++node)
            if (is_free(node) && !is_named(node))
                keys[node] = has_children[node] ? "branch" : "leaf";
        return keys;
    }
};

class NodeMatcher {
public:
    NodeMatcher(const std::vector<Node>& model, const std::vector<Node>& source) : model_(model), source_(source) {}

    std::vector<Index> match() {
        for (const NameKey key : {exact_key, unpunctuated_key, unqualified_key})
            pair_unique_names(key);
        for (const NameKey key : {exact_key, unqualified_key}) {
            pair_parents(key);
            pair_lone_names(key);
            pair_repeated_names(key);
            pair_unique_names(key);
        }
        pair_exported_names();
        pair_unnamed_parents();
        pair_by_place(model_.unnamed_keys(), source_.unnamed_keys());
        for (Index node = 0; node < model_.nodes.size(); ++node)
            if (model_.nodes[node].converts_space)
                model_.partners[node] = no_index;
        return std::move(model_.partners);
    }

private:
    void pair(Index model_node, Index source_node) {
        model_.partners[model_node] = source_node;
        source_.partners[source_node] = model_node;
    }

    void pair_unique_names(NameKey key) {
        const NameIndex source_nodes = source_.free_named_nodes(key);
        for (const auto& [name, nodes] : model_.free_named_nodes(key)) {
            const auto found = source_nodes.find(name);
            if (found != source_nodes.end() && nodes.size() == 1 && found->second.size() == 1)
                pair(nodes[0], found->second[0]);
        }
    }

    /// Pairs the parents of pairs, where their names agree.
    void pair_parents(NameKey key) {
        pair_parents_if([&](Index model_node, Index source_node) {
            const bool are_named = model_.is_named(model_node) && source_.is_named(source_node);
            return are_named && key(model_.nodes[model_node].name) == key(source_.nodes[source_node].name);
        });
    }

    /// For a name that one file has once and the other several times, as when an exporter wraps a node in a group of
    /// the same name. The lone node takes the first of those that are most like it.
    void pair_lone_names(NameKey key) {
        const std::vector<Index> model_anchors = model_.anchors({});
        const std::vector<Index> source_anchors = source_.anchors({});
        const auto likeness = [&](const std::pair<Index, Index>& nodes) {
            const auto [model_node, source_node] = nodes;
            const Index anchor = model_anchors[model_node];
            return std::array{anchor != no_index && model_.partners[anchor] == source_anchors[source_node],
                              model_.has_children[model_node] == source_.has_children[source_node],
                              kind_of(model_.nodes[model_node]) == kind_of(source_.nodes[source_node])};
        };
        NameIndex source_nodes = source_.free_named_nodes(key);
        for (const auto& [name, model_nodes] : model_.free_named_nodes(key)) {
            if (std::min(model_nodes.size(), source_nodes[name].size()) != 1)
                continue;
            std::vector<std::pair<Index, Index>> choices;
            for (const Index model_node : model_nodes)
                for (const Index source_node : source_nodes[name])
                    choices.emplace_back(model_node, source_node);
            const auto [model_node, source_node] = *std::ranges::max_element(choices, {}, likeness);
            pair(model_node, source_node);
        }
    }

    /// A name that meshc made up is a real one in a file that was exported from the pack.
    void pair_exported_names() {
        NameIndex source_nodes = source_.free_named_nodes(unpunctuated_key);
        for (const auto& [name, nodes] : model_.free_named_nodes(unpunctuated_key, /*with_generated=*/true))
            if (nodes.size() == 1 && source_nodes[name].size() == 1)
                pair(nodes[0], source_nodes[name][0]);
    }

    void pair_repeated_names(NameKey key) {
        const NameIndex source_nodes = source_.free_named_nodes(key);
        std::map<Index, std::string> model_keys;
        std::map<Index, std::string> source_keys;
        for (const auto& [name, nodes] : model_.free_named_nodes(key)) {
            const auto found = source_nodes.find(name);
            if (found == source_nodes.end())
                continue;
            for (const Index node : nodes)
                model_keys[node] = name;
            for (const Index node : found->second)
                source_keys[node] = name;
        }
        pair_by_place(model_keys, source_keys);
    }

    void pair_unnamed_parents() {
        pair_parents_if([&](Index model_node, Index source_node) {
            return !model_.is_named(model_node) && !source_.is_named(source_node);
        });
    }

    /// From the leaves up, so that it follows a chain of them.
    void pair_parents_if(const std::function<bool(Index model_node, Index source_node)>& belong_together) {
        for (Index node = count_of(source_.nodes); node-- > 0;) {
            if (source_.is_free(node))
                continue;
            const Index source_parent = source_.nodes[node].parent;
            const Index model_parent = model_.nodes[source_.partners[node]].parent;
            if (source_parent == no_index || model_parent == no_index)
                continue;
            const bool are_free = source_.is_free(source_parent) && model_.is_free(model_parent);
            if (are_free && belong_together(model_parent, source_parent))
                pair(model_parent, source_parent);
        }
    }

    /// Pairs, in their order, the nodes of one key that lie under a pair. A mesh and a bone often share a name, so a
    /// node takes one of its own kind if there is one.
    void pair_by_place(const std::map<Index, std::string>& model_keys,
                       const std::map<Index, std::string>& source_keys) {
        const std::vector<Index> model_anchors = model_.anchors(model_keys);
        // By anchor and key; then those without a mesh, and those with one.
        std::map<std::pair<Index, std::string>, std::array<std::list<Index>, 2>> candidates;
        for (const auto& [node, key] : model_keys)
            candidates[{model_anchors[node], key}][kind_of(model_.nodes[node])].push_back(node);

        std::vector<Index> source_anchors = source_.anchors(source_keys);
        for (const auto& [node, key] : source_keys) {
            Index& anchor = source_anchors[node];
            if (anchor != no_index && source_.is_free(anchor)) // It found no partner, so its own anchor stands in.
                anchor = source_anchors[anchor];
            const auto found = candidates.find({anchor == no_index ? no_index : source_.partners[anchor], key});
            if (found == candidates.end())
                continue;
            const std::size_t kind = kind_of(source_.nodes[node]);
            std::list<Index>& nodes = found->second[found->second[kind].empty() ? 1 - kind : kind];
            if (nodes.empty())
                continue;
            pair(nodes.front(), node);
            nodes.pop_front();
        }
    }

    static std::size_t kind_of(const Node& node) { return node.objects.empty() ? 0 : 1; }

    MatchSide model_;
    MatchSide source_;
};

/// For each morph, the first node whose mesh it changes, or `no_index`.
std::vector<Index> morph_owners(const Scene& scene) {
    std::vector<Index> owners(scene.rig.morphs.size(), no_index);
    for (Index node = 0; node < scene.nodes.size(); ++node)
        for (const Index object : scene.nodes[node].objects)
            for (const Channel& channel : scene.objects[object].mesh.point_channels)
                if (channel.kind == ChannelKind::morph_position && owners[channel.set] == no_index)
                    owners[channel.set] = node;
    return owners;
}

NameIndex morphs_by_name(const std::vector<Morph>& morphs, NameKey key) {
    NameIndex index;
    for (Index morph = 0; morph < morphs.size(); ++morph)
        index[key(morphs[morph].name)].push_back(morph);
    return index;
}

/// Both lists have one name. The owners of both are nodes of the source.
void pair_morphs(std::span<const Index> model_morphs, std::span<const Index> model_owners,
                 std::span<const Index> source_morphs, std::span<const Index> source_owners,
                 std::vector<Index>& counterparts) {
    std::multimap<Index, Index> by_owner;
    for (const Index morph : source_morphs)
        if (source_owners[morph] != no_index)
            by_owner.emplace(source_owners[morph], morph);
    for (std::size_t place = 0; place < model_morphs.size(); ++place) {
        const Index morph = model_morphs[place];
        if (counterparts[morph] != no_index)
            continue;
        const auto same_mesh = by_owner.lower_bound(model_owners[morph]);
        if (same_mesh != by_owner.end() && same_mesh->first == model_owners[morph]) {
            counterparts[morph] = same_mesh->second;
            by_owner.erase(same_mesh);
        } else {
            counterparts[morph] = source_morphs[std::min(place, source_morphs.size() - 1)];
        }
    }
}

} // namespace

std::vector<Index> find_node_counterparts(const std::vector<Node>& model, const std::vector<Node>& source) {
    return NodeMatcher(model, source).match();
}

std::vector<Index> find_morph_counterparts(const Scene& model, const Scene& source,
                                           std::span<const Index> node_counterparts) {
    std::vector<Index> model_owners = morph_owners(model);
    for (Index& owner : model_owners)
        if (owner != no_index)
            owner = node_counterparts[owner];
    const std::vector<Index> source_owners = morph_owners(source);

    std::vector<Index> counterparts(model.rig.morphs.size(), no_index);
    std::vector<bool> is_taken(source.rig.morphs.size());
    for (const NameKey key : {exact_key, unqualified_morph_key}) {
        NameIndex source_morphs = morphs_by_name(source.rig.morphs, key);
        for (const auto& [name, morphs] : morphs_by_name(model.rig.morphs, key)) {
            std::vector<Index>& candidates = source_morphs[name];
            std::erase_if(candidates, [&](Index morph) { return is_taken[morph]; });
            if (!candidates.empty())
                pair_morphs(morphs, model_owners, candidates, source_owners, counterparts);
        }
        for (const Index morph : counterparts)
            if (morph != no_index)
                is_taken[morph] = true;
    }
    return counterparts;
}

std::vector<Index> nearest_marked_ancestors(const std::vector<Node>& nodes, const std::vector<bool>& is_marked) {
    std::vector<Index> ancestors(nodes.size(), no_index);
    for (Index node = 0; node < nodes.size(); ++node) {
        const Index parent = nodes[node].parent;
        if (parent != no_index)
            ancestors[node] = is_marked[parent] ? parent : ancestors[parent];
    }
    return ancestors;
}

} // namespace meshc
