// Which nodes and morphs of a clip file stand for which of a model's.
#pragma once

#include "formats/scene/scene.h"

namespace meshc {

/// For each of the model's nodes, the node of `source` that it follows, or `no_index`. No two follow the same one.
/// Equal names are paired first, then names that differ in letter case, punctuation or namespace. Nodes with a
/// repeated name, or with none, are told apart by their places in the hierarchy.
std::vector<Index> find_node_counterparts(const std::vector<Node>& model, const std::vector<Node>& source);

/// The same for morphs, of which several may follow one. The meshes that they belong to tell repeated names apart.
std::vector<Index> find_morph_counterparts(const Scene& model, const Scene& source,
                                           std::span<const Index> node_counterparts);

/// For each node, the nearest of those above it that `is_marked`, or `no_index`.
std::vector<Index> nearest_marked_ancestors(const std::vector<Node>& nodes, const std::vector<bool>& is_marked);

} // namespace meshc
