#include "lib/process/rig_stages.h"

#include "formats/scene/skin.h"
#include "formats/support/assert.h"
#include "lib/process/contracts.h"
#include "lib/process/smooth.h"

#include <map>

namespace meshc {
namespace {

/// The width of a channel of joints or of weights.
constexpr Index weights_per_row = 4;

/// Weights are stored as multiples of one over this.
constexpr float weight_scale = 255;

/// Replaces the skin with a weight for every joint that the mesh uses. Returns the joint of each slot, where slot s is
/// component s % 4 of weight set s / 4.
std::vector<Index> spread_weights(Mesh& mesh) {
    const std::vector<Influence> influences = influences_of(mesh);
    erase_channels(mesh.point_channels, {ChannelKind::joints, ChannelKind::weights});

    std::map<Index, Index> slot_by_joint;
    std::vector<Index> slot_joints;
    for (const Influence& influence : influences) {
        const auto [entry, is_new] = slot_by_joint.try_emplace(influence.joint, count_of(slot_joints));
        if (is_new)
            slot_joints.push_back(influence.joint);
        const Index slot = entry->second;
        const Index set = slot / weights_per_row;
        Channel& weights = ensure_channel(mesh.point_channels, ChannelKind::weights, set, mesh.points.size());
        weights.row(influence.point)[slot % weights_per_row] += influence.weight;
    }
    return slot_joints;
}

/// The positive weights of a mesh in the form that `spread_weights` gave it.
std::vector<Influence> spread_influences(const Mesh& mesh, std::span<const Index> slot_joints) {
    std::vector<Influence> influences;
    for (const Channel& channel : mesh.point_channels) {
        if (channel.kind != ChannelKind::weights)
            continue;
        const Index first_slot = channel.set * weights_per_row;
        MESHC_ASSERT(first_slot < slot_joints.size());
        for (Index point = 0; point < mesh.points.size(); ++point) {
            for (Index component = 0; component < weights_per_row; ++component) {
                const float weight = channel.row(point)[component];
                if (weight > 0)
                    influences.push_back(
                        {.point = point, .joint = slot_joints[first_slot + component], .weight = weight});
            }
        }
    }
    return influences;
}

/// The joint nearest to the mirror image of this one, or the joint itself if none is near enough.
Index find_opposite_joint(const Transform& reflection, std::span<const Vec3> joint_positions, Index joint) {
    MESHC_ASSERT(joint < joint_positions.size());
    const Vec3 image = transform_point(reflection, joint_positions[joint]);
    // Joints are placed by hand, so the match may be off by 1 % of the distance between the joint and its image.
    float best_distance = glm::distance(image, joint_positions[joint]) / 100;
    Index opposite = joint;
    for (Index other = 0; other < joint_positions.size(); ++other) {
        const float distance = glm::distance(image, joint_positions[other]);
        if (distance < best_distance) {
            best_distance = distance;
            opposite = other;
        }
    }
    return opposite;
}

/// A copy of the mesh with only what decides its computed normals.
Mesh shape_for_smoothing(const Mesh& mesh) {
    Mesh shape;
    shape.points = mesh.points;
    shape.face_starts = mesh.face_starts;
    shape.face_materials = mesh.face_materials;
    shape.corner_points = mesh.corner_points;
    if (const Channel* hard_edges = find_channel(mesh.corner_channels, ChannelKind::hard_edge))
        shape.corner_channels.push_back(*hard_edges);
    return shape;
}

Array<Vec3> smoothed_normals(const Smoothing& smoothing, Mesh shape) {
    smooth(smoothing, shape);
    const std::span<Vec3> normals = find_channel(shape.corner_channels, ChannelKind::normal)->as<Vec3>();
    return {normals.begin(), normals.end()};
}

/// Rounds weights that sum to 1 to whole numbers that sum to `weight_scale`, by the largest remainder method.
Vec4 quantize_weights(Vec4 weights) {
    const Vec4 scaled = weights * weight_scale;
    Vec4 units = glm::floor(scaled);
    Vec4 remainders = scaled - units;
    for (Index round = 0; round < weights_per_row; ++round) {
        const bool is_short = units.x + units.y + units.z + units.w < weight_scale;
        if (!is_short)
            break;
        int largest = 0;
        for (int slot = 1; slot < Vec4::length(); ++slot)
            if (remainders[slot] > remainders[largest])
                largest = slot;
        ++units[largest];
        remainders[largest] = -1; // Each weight is rounded up at most once.
    }
    return units;
}

/// Adds the channels of this kind to `values`, each times the rest weight of its morph.
void add_rest_morphs(const Channels& channels, ChannelKind kind, std::span<const Morph> morphs,
                     std::span<Vec3> values) {
    for (const Channel& channel : channels) {
        if (channel.kind != kind)
            continue;
        MESHC_ASSERT(channel.set < morphs.size());
        MESHC_ASSERT(channel.size() >= values.size());
        const std::span<const Vec3> offsets = channel.as<Vec3>();
        const float weight = morphs[channel.set].rest_weight;
        for (Index at = 0; at < values.size(); ++at)
            values[at] += offsets[at] * weight;
    }
}

/// Linear blend skinning of the mesh's points, and of `normals`, which is empty or has one for each corner.
void apply_skin(std::span<const Transform> joints, std::span<Vec3> normals, Mesh& mesh) {
    std::vector<Transform> transforms(mesh.points.size(), Transform(0));
    for (const Influence& influence : influences_of(mesh))
        transforms[influence.point] += joints[influence.joint] * double{influence.weight};

    for (Index point = 0; point < transforms.size(); ++point)
        mesh.points[point] = transform_point(transforms[point], mesh.points[point]);
    for (Index corner = 0; corner < normals.size(); ++corner) {
        const glm::dmat3 linear(transforms[mesh.corner_points[corner]]);
        normals[corner] = unit_or_zero(linear * Vec3d(normals[corner]));
    }
}

} // namespace

void with_spread_weights(Mesh& mesh, const std::function<void()>& stage) {
    if (!is_skinned(mesh)) {
        stage();
        return;
    }
    const std::vector<Index> slot_joints = spread_weights(mesh);
    stage();
    MESHC_ASSERT(array_sizes_agree(mesh));
    bind_points(spread_influences(mesh, slot_joints), mesh);
}

void mirror_joints(const Transform& reflection, std::span<const Vec3> joint_positions, Index first_point, Mesh& mesh) {
    Channel* joints = find_channel(mesh.point_channels, ChannelKind::joints);
    if (joints == nullptr)
        return;
    MESHC_ASSERT(joints->size() == mesh.points.size());
    MESHC_ASSERT(first_point <= mesh.points.size());

    std::map<Index, Index> opposites;
    const std::span<float> image_joints = std::span(joints->values).subspan(std::size_t{weights_per_row} * first_point);
    for (float& value : image_joints) {
        const auto joint = static_cast<Index>(value);
        const auto [entry, is_new] = opposites.try_emplace(joint);
        if (is_new)
            entry->second = find_opposite_joint(reflection, joint_positions, joint);
        value = static_cast<float>(entry->second);
    }
}

void add_morph_normals(const Smoothing& smoothing, Mesh& mesh) {
    MESHC_ASSERT(array_sizes_agree(mesh));
    std::vector<const Channel*> morphs_without_normals;
    for (const Channel& channel : mesh.point_channels) {
        if (channel.kind != ChannelKind::morph_position)
            continue;
        if (find_channel(mesh.corner_channels, ChannelKind::morph_normal, channel.set) == nullptr)
            morphs_without_normals.push_back(&channel);
    }
    if (morphs_without_normals.empty())
        return;

    Mesh shape = shape_for_smoothing(mesh);
    const Array<Vec3> rest_normals = smoothed_normals(smoothing, shape);
    for (const Channel* morph : morphs_without_normals) {
        const std::span<const Vec3> position_offsets = morph->as<Vec3>();
        for (Index point = 0; point < mesh.points.size(); ++point)
            shape.points[point] = mesh.points[point] + position_offsets[point];
        const Array<Vec3> morphed_normals = smoothed_normals(smoothing, shape);

        Channel channel(ChannelKind::morph_normal, morph->set, mesh.corner_count());
        const std::span<Vec3> normal_offsets = channel.as<Vec3>();
        for (Index corner = 0; corner < mesh.corner_count(); ++corner)
            normal_offsets[corner] = morphed_normals[corner] - rest_normals[corner];
        mesh.corner_channels.push_back(std::move(channel));
    }
}

float round_weights(Index max_weights, Mesh& mesh) {
    if (!is_skinned(mesh))
        return 0;
    MESHC_ASSERT(max_weights >= 1 && max_weights <= weights_per_row);
    const float dropped = bind_points(influences_of(mesh), mesh, max_weights);

    const std::span<Vec4> joints = find_channel(mesh.point_channels, ChannelKind::joints)->as<Vec4>();
    const std::span<Vec4> weights = find_channel(mesh.point_channels, ChannelKind::weights)->as<Vec4>();
    MESHC_ASSERT(joints.size() == weights.size());
    for (Index point = 0; point < weights.size(); ++point) {
        const Vec4 units = quantize_weights(weights[point]);
        weights[point] = units / weight_scale;
        // An unused slot repeats the first joint, so that it adds no bone to a palette.
        for (int slot = 1; slot < Vec4::length(); ++slot)
            if (units[slot] == 0)
                joints[point][slot] = joints[point][0];
    }
    return dropped;
}

void bake_pose(std::span<const Morph> morphs, std::span<const Transform> joints, Mesh& mesh) {
    MESHC_ASSERT(array_sizes_agree(mesh));
    std::span<Vec3> normals;
    if (Channel* channel = find_channel(mesh.corner_channels, ChannelKind::normal))
        normals = channel->as<Vec3>();

    add_rest_morphs(mesh.point_channels, ChannelKind::morph_position, morphs, mesh.points);
    add_rest_morphs(mesh.corner_channels, ChannelKind::morph_normal, morphs, normals);
    if (is_skinned(mesh)) {
        apply_skin(joints, normals, mesh);
    } else {
        for (Vec3& normal : normals)
            normal = unit_or_zero(normal);
    }

    erase_channels(mesh.point_channels, {ChannelKind::joints, ChannelKind::weights, ChannelKind::morph_position});
    erase_channels(mesh.corner_channels, {ChannelKind::morph_normal});
}

} // namespace meshc
