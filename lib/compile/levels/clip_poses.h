#pragma once

#include "formats/scene/scene.h"
#include "lib/process/placed_mesh.h"

namespace meshc {

/// A few poses from a model's clips and morphs that cover how it deforms, for measuring its levels of detail in. The
/// rest pose is not among them. The first differs most from it.
class ClipPoses {
public:
    static constexpr Index max_count = 12;

    /// No poses.
    ClipPoses() = default;

    /// It keeps no reference to either.
    ClipPoses(const std::vector<Node>& nodes, const Rig& rig);

    /// 0 for a model without morphs whose clips, if it has any, only move it as a rigid whole.
    Index count() const { return count_of(poses_); }

    /// From a mesh's space into model space in one pose, if it has no skin.
    Transform placement(Index pose, const Use& use) const;

    /// Where vertices of a mesh lie in model space in one pose: morphed, and then skinned or moved with the use's node.
    /// `positions` are in the mesh's space, one for each row of `channels`. A vertex that the pose would take past the
    /// limit for coordinates is left unposed, so the results are finite.
    Array<Vec3> posed(Index pose, const Use& use, const Channels& channels, std::span<const Vec3> positions) const;

private:
    struct Pose {
        std::vector<Transform> node_moves; ///< For each node, from model space at rest into model space in the pose.
        std::vector<Transform> joints;     ///< For each joint, from a skin's space into model space in the pose.
        std::vector<float> morph_weights;
    };

    std::vector<Pose> poses_;
};

} // namespace meshc
