// Which moments of a model's clips stand for all of them.
#pragma once

#include "formats/pack/animation.h"
#include "formats/scene/scene.h"

namespace meshc {

/// What a clip sets at one moment. Whatever it has no track for is at rest.
struct LocalPose {
    std::vector<pack::Motion> motions; ///< For each node.
    std::vector<bool> is_moved;        ///< For each node. If not, its motion is its rest transform without any shear.
    std::vector<float> morph_weights;
};

/// Up to `max_count` poses at the clips' keys, chosen so that each node and morph comes near every value that its keys
/// give it. The first differs most from rest. The last ones set the morphs that no clip does. Rigid motion of the whole
/// model does not count, nor does a change of less than about 3 degrees. It takes time in proportion to `max_count`
/// times the number of keys and nodes.
std::vector<LocalPose> choose_poses(const std::vector<Node>& nodes, const Rig& rig, Index max_count);

} // namespace meshc
