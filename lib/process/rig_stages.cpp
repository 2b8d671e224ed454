#include "lib/process/rig_stages.h"

#include "formats/scene/skin.h"
#include "lib/process/smooth.h"

#include <algorithm>

namespace meshc {
namespace {

Array<Vec3> smoothed_normals(const Smoothing& smoothing, Mesh shape) {
    smooth(smoothing, shape);
    const std::span<Vec3> normals = find_channel(shape.corner_channels, ChannelKind::normal)->as<Vec3>();
    return {normals.begin(), normals.end()};
}

void add_weighted(const Channels& channels, ChannelKind kind, std::span<const Morph> morphs, std::span<Vec3> values) {
    for (const Channel& channel : channels)
        for (Index at = 0; channel.kind == kind && at < values.size(); ++at)
            values[at] += channel.as<Vec3>()[at] * morphs[channel.set].rest_weight;
}

} // namespace

void with_spread_weights(Mesh& mesh, const std::function<void()>& stage) {
    if (!is_skinned(mesh))
        return stage();
    // Each set of weights holds four of the mesh's joints.
    std::map<Index, Index> slots;
    std::vector<Index> joints;
    const std::vector<Influence> influences = influences_of(mesh);
    erase_channels(mesh.point_channels, {ChannelKind::joints, ChannelKind::weights});
    for (const auto [point, joint, weight] : influences) {
        const Index slot = slots.try_emplace(joint, count_of(joints)).first->second;
        joints.resize(slots.size(), joint);
        ensure_channel(mesh.point_channels, ChannelKind::weights, slot / 4, mesh.points.size()).row(point)[slot % 4] +=
            weight;
    }
    stage();
    std::vector<Influence> spread;
    for (const Channel& channel : mesh.point_channels)
        for (Index at = 0; channel.kind == ChannelKind::weights && at < channel.values.size(); ++at)
            if (channel.values[at] > 0)
                spread.push_back({at / 4, joints[4 * channel.set + at % 4], channel.values[at]});
    bind_points(std::move(spread), mesh);
}

void mirror_joints(const Transform& reflection, std::span<const Vec3> joint_places, Index first, Mesh& mesh) {
    Channel* joints = find_channel(mesh.point_channels, ChannelKind::joints);
    std::map<Index, Index> opposites;
    for (std::size_t at = std::size_t{4} * first; joints != nullptr && at < joints->values.size(); ++at) {
        const auto joint = static_cast<Index>(joints->values[at]);
        const auto [opposite, is_new] = opposites.try_emplace(joint, joint);
        const Vec3 image = transform_point(reflection, joint_places[joint]);
        float nearest = glm::distance(image, joint_places[joint]) / 100; // Bones are placed by hand, so not exactly.
        for (Index other = 0; is_new && other < joint_places.size(); ++other)
            if (const float gap = glm::distance(image, joint_places[other]); gap < nearest)
                std::tie(nearest, opposite->second) = std::pair(gap, other);
        joints->values[at] = static_cast<float>(opposite->second);
    }
}

void add_morph_normals(const Smoothing& smoothing, Mesh& mesh) {
    std::optional<Mesh> shape;
    Array<Vec3> at_rest;
    for (const Channel& offsets : mesh.point_channels) {
        if (offsets.kind != ChannelKind::morph_position ||
            find_channel(mesh.corner_channels, ChannelKind::morph_normal, offsets.set) != nullptr)
            continue;
        if (!shape) {
            shape = Mesh{mesh.points, {}, mesh.face_starts, mesh.face_materials, mesh.corner_points, {}};
            if (const Channel* hard_edges = find_channel(mesh.corner_channels, ChannelKind::hard_edge))
                shape->corner_channels.push_back(*hard_edges);
            at_rest = smoothed_normals(smoothing, *shape);
        }
        std::transform(mesh.points.begin(), mesh.points.end(), offsets.as<Vec3>().begin(), shape->points.begin(),
                       std::plus<>());
        const Array<Vec3> morphed = smoothed_normals(smoothing, *shape);
        const std::span<Vec3> changes =
            mesh.corner_channels.emplace_back(ChannelKind::morph_normal, offsets.set, mesh.corner_count()).as<Vec3>();
        std::transform(morphed.begin(), morphed.end(), at_rest.begin(), changes.begin(), std::minus<>());
    }
}

float round_weights(Index most, Mesh& mesh) {
    if (!is_skinned(mesh))
        return 0;
    const float dropped = bind_points(influences_of(mesh), mesh, most);
    Channel& joints = *find_channel(mesh.point_channels, ChannelKind::joints);
    const std::span<Vec4> all = find_channel(mesh.point_channels, ChannelKind::weights)->as<Vec4>();
    for (Index point = 0; point < all.size(); ++point) {
        // What rounding down leaves over goes to the weights that lost most by it.
        Vec4 steps = glm::floor(all[point] * 255.0F), lost = all[point] * 255.0F - steps;
        for (int round = 0; round < 4 && steps.x + steps.y + steps.z + steps.w < 255; ++round) {
            const auto slot = static_cast<int>(std::max_element(&lost.x, &lost.x + 4) - &lost.x);
            ++steps[slot];
            lost[slot] = -1;
        }
        all[point] = steps / 255.0F;
        joints.put(point, glm::mix(joints.get(point), Vec4(joints.row(point)[0]), glm::equal(steps, Vec4(0))));
    }
    return dropped;
}

void bake_pose(std::span<const Morph> morphs, std::span<const Transform> joints, Mesh& mesh) {
    Channel* const normal_channel = find_channel(mesh.corner_channels, ChannelKind::normal);
    const std::span<Vec3> normals = normal_channel != nullptr ? normal_channel->as<Vec3>() : std::span<Vec3>{};
    add_weighted(mesh.point_channels, ChannelKind::morph_position, morphs, mesh.points);
    add_weighted(mesh.corner_channels, ChannelKind::morph_normal, morphs, normals);

    std::vector<Transform> transforms(is_skinned(mesh) ? mesh.points.size() : 0, Transform(0));
    for (const auto [point, joint, weight] : influences_of(mesh))
        transforms[point] += joints[joint] * double{weight};
    for (Index point = 0; point < transforms.size(); ++point)
        mesh.points[point] = transform_point(transforms[point], mesh.points[point]);
    for (Index corner = 0; corner < normals.size(); ++corner)
        normals[corner] = unit_or_zero(transforms.empty() ? Vec3d(normals[corner])
                                                          : glm::dmat3(transforms[mesh.corner_points[corner]]) *
                                                                Vec3d(normals[corner]));
    erase_channels(mesh.point_channels, {ChannelKind::joints, ChannelKind::weights, ChannelKind::morph_position});
    erase_channels(mesh.corner_channels, {ChannelKind::morph_normal});
}

} // namespace meshc
