// A node that scales unevenly shears a child that turns, and no single node's keys can hold the two together. So files
// put a further node there, or one that keeps the child clear of that scale. FBX's segment scale compensation needs one
// in just those files whose clips stretch a bone.
#pragma once

#include "formats/scene/scene.h"

namespace meshc {

/// Where the source has such a node above one that the model follows, gives the model a copy that changes nothing at
/// rest. The model's nodes are numbered anew. `counterparts` has the source's node for each, and is kept so.
void copy_stretch_nodes(const Scene& source, Scene& model, std::vector<Index>& counterparts);

/// By the model's node: whether it is such a node that the source lacks. It only serves children that follow the
/// source, so a clip may undo it.
std::vector<bool> find_spare_stretch_nodes(const Scene& model, std::span<const Index> counterparts);

} // namespace meshc
