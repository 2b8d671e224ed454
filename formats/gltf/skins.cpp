#include "formats/gltf/skins.h"

#include "formats/scene/finite.h"
#include "formats/scene/origin.h"
#include "formats/scene/skin.h"

#include <algorithm>

namespace meshc::gltf {
namespace {

void check_bind_transform(Value skin, const Transform& transform) {
    if (!is_transform_within_limit(transform))
        skin.fail("not-finite", "has a joint whose transform is not finite, or reaches past 1e18");
}

void check_bound_vectors(Value skin, std::span<const Vec3> vectors) {
    if (!std::all_of(vectors.begin(), vectors.end(), is_within_limit))
        skin.fail("not-finite", "takes a vertex past 1e18");
}

Transform matrix_at(const Accessor& matrices, Index row) {
    std::array<double, 16> columns{};
    for (std::size_t index = 0; index < columns.size(); ++index)
        columns[index] = matrices.number(row, index);
    return to_left_handed(columns);
}

/// Without `inverseBindMatrices`, each is the identity.
std::vector<Joint> read_joints(Document& document, Value skin, const Hierarchy& hierarchy) {
    std::vector<Joint> joints;
    for (const Value node : skin.required("joints").items())
        joints.push_back({.node = hierarchy.scene_nodes[node.index_into("nodes")], .inverse_bind = identity_transform});
    if (const Value reference = skin["inverseBindMatrices"]) {
        const Accessor matrices = document.accessors.read(reference, {"MAT4"}, joints.size());
        for (Index joint = 0; joint < joints.size(); ++joint)
            joints[joint].inverse_bind = matrix_at(matrices, joint);
    }
    return joints;
}

} // namespace

Skin add_skin(Document& document, Value json, const Hierarchy& hierarchy, std::span<const Transform> frames, Rig& rig) {
    std::vector<Joint> joints = read_joints(document, json, hierarchy);
    if (joints.empty())
        json.fail("bad-rig", "has no joints");
    const Transform model_to_mesh = find_model_to_mesh(joints, frames);
    for (Joint& joint : joints) {
        joint.inverse_bind *= model_to_mesh;
        check_bind_transform(json, joint.inverse_bind);
    }

    const RigRange range{.first = count_of(rig.joints), .count = count_of(joints)};
    append(rig.joints, joints);
    return {.json = json, .joints = range, .bind_shape = inverse_or_identity(model_to_mesh)};
}

void bind_object(const Skin& skin, Index node, Object& object, Rig& rig) {
    Mesh& mesh = object.mesh;
    move_into_model_space(skin.bind_shape, object);
    for (const Channel& channel : mesh.point_channels)
        if (channel.kind == ChannelKind::morph_position)
            check_bound_vectors(skin.json, channel.as<Vec3>());
    bind_unweighted_points({.node = node, .inverse_bind = inverse_or_identity(skin.bind_shape)}, mesh, rig);
}

} // namespace meshc::gltf
