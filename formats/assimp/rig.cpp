#include "formats/assimp/convert.h"
#include "formats/scene/skin.h"
#include "formats/support/assert.h"
#include "formats/support/limits.h"

namespace meshc::assimp {
namespace {

/// `to - from` in left-handed space, or zero if that is not finite or is past the limit.
Vec3 morph_offset(const aiVector3D& to, const aiVector3D& from) {
    constexpr double max_squared_length = double{limits::coordinate} * limits::coordinate;
    const Vec3 offset(to.x - from.x, to.y - from.y, from.z - to.z);
    return squared_length(Vec3d(offset)) <= max_squared_length ? offset : Vec3(0);
}

/// Adds the channels of morph number `morph`. `mesh` was converted from `base`.
void add_morph_channels(const aiMesh& base, const aiAnimMesh& target, Index morph, Mesh& mesh) {
    MESHC_ASSERT(target.mNumVertices == mesh.points.size());
    Channel& positions = ensure_channel(mesh.point_channels, ChannelKind::morph_position, morph, mesh.points.size());
    if (target.HasPositions()) {
        const std::span<Vec3> offsets = positions.as<Vec3>();
        for (Index point = 0; point < mesh.points.size(); ++point)
            offsets[point] = morph_offset(target.mVertices[point], base.mVertices[point]);
    }
    if (target.HasNormals() && base.HasNormals() && mesh.corner_count() > 0) {
        Channel& normals = ensure_channel(mesh.corner_channels, ChannelKind::morph_normal, morph, mesh.corner_count());
        const std::span<Vec3> offsets = normals.as<Vec3>();
        for (Index corner = 0; corner < mesh.corner_count(); ++corner) {
            const Index point = mesh.corner_points[corner];
            offsets[corner] = morph_offset(target.mNormals[point], base.mNormals[point]);
        }
    }
}

void warn_of_bone_without_node(const std::string& name, Diagnostics& diagnostics) {
    diagnostics.warn("rig-left-out", fmt::format("bone \"{}\" has no node, so its weights are left out", name));
}

} // namespace

RigConverter::RigConverter(const Source& source, const SourceNodes& origins, Scene& scene)
    : source_(source), scene_(scene), frames_(model_transforms(scene.nodes)) {
    MESHC_ASSERT(origins.size() == scene.nodes.size());
    for (Index node = 0; node < origins.size(); ++node)
        nodes_by_name_.emplace(origins[node]->mName.C_Str(), node);
}

void RigConverter::add_piece(const aiMesh& from, Index object, const std::vector<Index>& users, Mesh& mesh) {
    MESHC_ASSERT(!users.empty());
    if (from.HasBones())
        add_bones(from, object, mesh);
    if (from.mNumAnimMeshes > 0)
        add_morphs(from, users[0], mesh);
}

void RigConverter::add_bones(const aiMesh& from, Index object, Mesh& mesh) {
    std::vector<Influence> influences;
    for (const aiBone* bone : std::span(from.mBones, from.mNumBones)) {
        if (bone == nullptr) {
            warn_of_bone_without_node("", source_.diagnostics);
            continue;
        }
        const auto node = nodes_by_name_.find(bone->mName.C_Str());
        if (node == nodes_by_name_.end()) {
            warn_of_bone_without_node(source_.decode(bone->mName), source_.diagnostics);
            continue;
        }
        const Index joint = find_or_add_joint(*bone, object, node->second);
        if (bone->mWeights == nullptr)
            continue;
        for (const aiVertexWeight& weight : std::span(bone->mWeights, bone->mNumWeights)) {
            if (weight.mVertexId >= mesh.points.size())
                throw Error("bad-rig", fmt::format("bone \"{}\" has a weight for vertex {}, but its mesh has only {}",
                                                   source_.decode(bone->mName), weight.mVertexId, mesh.points.size()));
            influences.push_back({.point = weight.mVertexId, .joint = joint, .weight = weight.mWeight});
        }
    }
    const float dropped_fraction = bind_points(std::move(influences), mesh);
    warn_of_dropped_weights(dropped_fraction, source_.decode(from.mName), source_.diagnostics);
}

/// The pieces of one object share joints. Different objects do not, since their inverse bind matrices may differ.
Index RigConverter::find_or_add_joint(const aiBone& bone, Index object, Index node) {
    const auto [entry, is_new] = joints_[object].try_emplace(node, count_of(scene_.rig.joints));
    if (is_new)
        scene_.rig.joints.push_back({.node = node, .inverse_bind = convert_transform(bone.mOffsetMatrix)});
    return entry->second;
}

/// The pieces of one object share morphs, which are matched by their order.
void RigConverter::add_morphs(const aiMesh& from, Index node, Mesh& mesh) {
    std::vector<Index>& morphs = node_morphs[node];
    for (Index index = 0; index < from.mNumAnimMeshes; ++index) {
        const aiAnimMesh& target = *from.mAnimMeshes[index];
        std::string name = source_.decode(target.mName);
        if (target.mName.length == 0)
            name = fmt::format("{}.{}", scene_.nodes[node].name, index);
        if (target.mNumVertices != mesh.points.size())
            throw Error("bad-rig", fmt::format("morph \"{}\" has {}, but its mesh has {}", name,
                                               counted(target.mNumVertices, "vertex"), mesh.points.size()));
        if (index == morphs.size()) {
            morphs.push_back(count_of(scene_.rig.morphs));
            scene_.rig.morphs.push_back({.name = name});
        }
        add_morph_channels(from, target, morphs[index], mesh);
    }
}

void RigConverter::finish_object(Index object, Index node) {
    MESHC_ASSERT(object < scene_.objects.size() && node < scene_.nodes.size());
    Mesh& mesh = scene_.objects[object].mesh;
    const std::map<Index, Index>& joints_by_node = joints_[object];
    if (joints_by_node.empty()) {
        erase_channels(mesh.point_channels, {ChannelKind::joints, ChannelKind::weights});
        return;
    }

    // If the file's rest pose is the bind pose, every bone puts the mesh in the same place. The first one decides.
    const Joint& first_joint = scene_.rig.joints[joints_by_node.begin()->second];
    const Transform model_to_mesh = inverse_or_identity(frames_[first_joint.node] * first_joint.inverse_bind);
    apply_transform(inverse_or_identity(model_to_mesh), mesh);
    for (const auto& [bone_node, joint] : joints_by_node)
        scene_.rig.joints[joint].inverse_bind *= model_to_mesh;

    // Points with no weight move with the object's own node.
    const Joint own_joint{.node = node, .inverse_bind = model_to_mesh};
    bind_unweighted_points(own_joint, mesh, scene_.rig);
    scene_.objects[object].in_model_space = true;
}

} // namespace meshc::assimp
