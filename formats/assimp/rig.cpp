#include "formats/assimp/convert.h"
#include "formats/scene/skin.h"
#include "formats/support/limits.h"

namespace meshc::assimp {
namespace {

Vec3 difference(const aiVector3D& to, const aiVector3D& from) {
    const Vec3 step(to.x - from.x, to.y - from.y, from.z - to.z);
    return squared_length(Vec3d(step)) <= double{limits::coordinate} * limits::coordinate ? step : Vec3(0);
}

} // namespace

RigConverter::RigConverter(const Source& source, const std::vector<NodeOrigin>& origins, Scene& scene)
    : source_(source), scene_(scene), frames_(model_transforms(scene.nodes)) {
    for (Index node = 0; node < origins.size(); ++node)
        nodes_by_name_.emplace(origins[node].chain.back()->mName.C_Str(), node);
}

void RigConverter::add_piece(const aiMesh& from, Index object, const std::vector<Index>& users, Mesh& mesh) {
    if (from.HasBones())
        add_bones(from, object, mesh);
    if (from.mNumAnimMeshes > 0)
        add_morphs(from, users, mesh);
}

void RigConverter::add_bones(const aiMesh& from, Index object, Mesh& mesh) {
    std::vector<Influence> influences;
    for (const aiBone* bone : std::span(from.mBones, from.mNumBones)) {
        const auto node = bone != nullptr ? nodes_by_name_.find(bone->mName.C_Str()) : nodes_by_name_.end();
        if (node == nodes_by_name_.end()) {
            source_.diagnostics.warn("rig-left-out", fmt::format("bone \"{}\" has no node, so its weights are left out",
                                                                 bone != nullptr ? source_.decode(bone->mName) : ""));
            continue;
        }
        const auto [joint, is_new] = joints_.try_emplace({object, node->second}, count_of(scene_.rig.joints));
        if (is_new)
            scene_.rig.joints.push_back(
                {node->second, scene_.nodes[node->second].geometry * convert_transform(bone->mOffsetMatrix)});
        for (const aiVertexWeight& weight :
             std::span(bone->mWeights, bone->mWeights != nullptr ? bone->mNumWeights : 0)) {
            if (weight.mVertexId >= mesh.points.size())
                throw Error("bad-rig", fmt::format("bone \"{}\" has a weight for vertex {}, but its mesh has only {}",
                                                   source_.decode(bone->mName), weight.mVertexId, mesh.points.size()));
            influences.push_back({weight.mVertexId, joint->second, weight.mWeight});
        }
    }
    warn_of_dropped_weights(bind_points(std::move(influences), mesh), source_.decode(from.mName), source_.diagnostics);
}

void RigConverter::add_morphs(const aiMesh& from, const std::vector<Index>& users, Mesh& mesh) {
    std::vector<Index>& morphs = node_morphs[users[0]];
    for (Index number = 0; number < from.mNumAnimMeshes; ++number) {
        const aiAnimMesh& target = *from.mAnimMeshes[number];
        const std::string name = target.mName.length > 0 ? source_.decode(target.mName)
                                                         : fmt::format("{}.{}", scene_.nodes[users[0]].name, number);
        if (target.mNumVertices != mesh.points.size())
            throw Error("bad-rig", fmt::format("morph \"{}\" has {}, but its mesh has {}", name,
                                               counted(target.mNumVertices, "vertex"), mesh.points.size()));
        if (number == morphs.size()) { // Only glTF's reader means the weight as one at rest.
            morphs.push_back(count_of(scene_.rig.morphs));
            scene_.rig.morphs.push_back(
                {name, source_.is_gltf() && std::isfinite(target.mWeight) ? target.mWeight : 0});
        }
        Channel& positions =
            ensure_channel(mesh.point_channels, ChannelKind::morph_position, morphs[number], mesh.points.size());
        for (Index point = 0; target.HasPositions() && point < mesh.points.size(); ++point)
            positions.as<Vec3>()[point] = difference(target.mVertices[point], from.mVertices[point]);
        for (Index corner = 0; target.HasNormals() && from.HasNormals() && corner < mesh.corner_count(); ++corner)
            ensure_channel(mesh.corner_channels, ChannelKind::morph_normal, morphs[number], mesh.corner_count())
                .as<Vec3>()[corner] =
                difference(target.mNormals[mesh.corner_points[corner]], from.mNormals[mesh.corner_points[corner]]);
    }
}

void RigConverter::finish_object(Index object, Index node) {
    Mesh& mesh = scene_.objects[object].mesh;
    const auto first = joints_.lower_bound({object, 0}), end = joints_.lower_bound({object + 1, 0});
    if (first == end)
        return erase_channels(mesh.point_channels, {ChannelKind::joints, ChannelKind::weights});

    // Where its first bone puts it is where it lies at rest, if the file's rest pose is the one that it was bound in.
    std::vector<Joint>& joints = scene_.rig.joints;
    const Transform from_model =
        inverse_or_identity(frames_[joints[first->second].node] * joints[first->second].inverse_bind);
    apply_transform(inverse_or_identity(from_model), mesh);
    for (auto joint = first; joint != end; ++joint)
        joints[joint->second].inverse_bind *= from_model;
    bind_loose_points({node, scene_.nodes[node].geometry * from_model}, mesh, scene_.rig);
    scene_.objects[object].in_model_space = true;
}

} // namespace meshc::assimp
