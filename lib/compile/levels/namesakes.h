// Which nodes and morphs of a level's own file stand for which of the model's.
#pragma once

#include "formats/scene/scene.h"

namespace meshc {

/// For each node of `level`, the node of `model` with its name, or `no_index`. Where several have that name, it is the
/// one in the same place of the hierarchy, unless another rests much nearer.
std::vector<Index> find_namesake_nodes(const std::vector<Node>& level, const std::vector<Node>& model);

/// The same for morphs. Where several have the name, it is the one that changes the namesake of the same node.
std::vector<Index> find_namesake_morphs(const Scene& level, const Scene& model, std::span<const Index> namesake_nodes);

} // namespace meshc
