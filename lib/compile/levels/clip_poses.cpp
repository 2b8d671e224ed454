#include "lib/compile/levels/clip_poses.h"

#include "formats/packing/conventions.h"
#include "formats/scene/finite.h"
#include "formats/support/system/parallel.h"
#include "lib/compile/levels/pose_choice.h"

namespace meshc {
namespace {

/// From each node's space into the model's.
std::vector<Transform> posed_frames(const std::vector<Node>& nodes, const LocalPose& pose) {
    std::vector<Transform> frames;
    frames.reserve(nodes.size());
    for (Index index = 0; index < nodes.size(); ++index) {
        const Node& node = nodes[index];
        Transform local = node.local;
        if (pose.is_moved[index])
            local = pack::to_transform(pack::to_matrix(pose.motions[index]));
        frames.push_back(node.parent == no_index ? local : frames[node.parent] * local);
    }
    return frames;
}

Array<Vec3> morphed_positions(std::span<const float> morph_weights, const Channels& channels,
                              std::span<const Vec3> positions) {
    Array<Vec3> morphed(positions.begin(), positions.end());
    for (const Channel& channel : channels) {
        if (channel.kind != ChannelKind::morph_position || morph_weights[channel.set] == 0)
            continue;
        const std::span<const Vec3> offsets = channel.as<Vec3>();
        MESHC_ASSERT(offsets.size() == positions.size());
        for (std::size_t vertex = 0; vertex < offsets.size(); ++vertex)
            morphed[vertex] += offsets[vertex] * morph_weights[channel.set];
    }
    return morphed;
}

/// `joints` and `weights` are the vertex's rows of those channels.
Vec3d skinned_position(std::span<const Transform> joint_transforms, Vec4 joints, Vec4 weights, Vec3 position) {
    Vec3d sum(0);
    for (int slot = 0; slot < Vec4::length(); ++slot) {
        if (weights[slot] == 0)
            continue;
        const Transform& transform = joint_transforms[static_cast<Index>(joints[slot])];
        sum += Vec3d(transform * glm::dvec4(position, 1)) * double{weights[slot]};
    }
    return sum;
}

} // namespace

ClipPoses::ClipPoses(const std::vector<Node>& nodes, const Rig& rig) {
    std::vector<LocalPose> chosen = choose_poses(nodes, rig, max_count);
    if (chosen.empty())
        return;
    std::vector<Transform> into_nodes;
    for (const Transform& rest_frame : model_transforms(nodes))
        into_nodes.push_back(inverse_or_identity(rest_frame));

    for (LocalPose& local_pose : chosen) {
        const std::vector<Transform> frames = posed_frames(nodes, local_pose);
        Pose& pose = poses_.emplace_back();
        for (Index node = 0; node < nodes.size(); ++node)
            pose.node_moves.push_back(frames[node] * into_nodes[node]);
        for (const Joint& joint : rig.joints)
            pose.joints.push_back(frames[joint.node] * joint.inverse_bind);
        pose.morph_weights = std::move(local_pose.morph_weights);
    }
}

Transform ClipPoses::placement(Index pose, const Use& use) const {
    MESHC_ASSERT(pose < count());
    return use.node == no_index ? use.transform : poses_[pose].node_moves[use.node] * use.transform;
}

Array<Vec3> ClipPoses::posed(Index pose, const Use& use, const Channels& channels,
                             std::span<const Vec3> positions) const {
    MESHC_ASSERT(pose < count());
    const Pose& chosen = poses_[pose];
    const Channel* const joints = find_channel(channels, ChannelKind::joints);
    const Channel* const weights = find_channel(channels, ChannelKind::weights);
    const bool has_skin = joints != nullptr && weights != nullptr;
    MESHC_ASSERT(!has_skin || (joints->size() == positions.size() && weights->size() == positions.size()));
    const Transform rigid_move = placement(pose, use);

    Array<Vec3> result = morphed_positions(chosen.morph_weights, channels, positions);
    parallel_for(result.size(), [&](Index vertex) {
        Vec3d position;
        if (has_skin)
            position = skinned_position(chosen.joints, joints->get(vertex), weights->get(vertex), result[vertex]);
        else
            position = rigid_move * glm::dvec4(result[vertex], 1);
        result[vertex] = is_within_limit(position) ? Vec3(position) : transform_point(use.transform, positions[vertex]);
    });
    return result;
}

} // namespace meshc
