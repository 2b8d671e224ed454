#include "formats/assimp/convert.h"

#include <glm/matrix.hpp>

namespace meshc::assimp {
namespace {

constexpr std::string_view helper_mark = "_$AssimpFbx$_";

/// "RotationPivot" for the helper "arm_$AssimpFbx$_RotationPivot"; empty for a real node.
std::string_view helper_role(const aiNode& node) {
    const std::string_view name = node.mName.C_Str();
    const std::size_t mark = name.rfind(helper_mark);
    return mark == std::string_view::npos || node.mNumMeshes > 0 ? "" : name.substr(mark + helper_mark.size());
}

double metadata_number(const aiScene& scene, const char* key, double fallback) {
    const auto read = [&](auto value) {
        if (scene.mMetaData != nullptr && scene.mMetaData->Get(key, value))
            fallback = static_cast<double>(value);
    };
    read(std::int32_t{});
    read(float{});
    read(double{});
    return fallback;
}

/// Assimp leaves an FBX file's unit, in centimetres, and its axes in the metadata.
Transform fbx_to_metres_y_up(const aiScene& scene) {
    const double unit = metadata_number(scene, "UnitScaleFactor", 1);
    const double scale = unit > 1e-9 && unit < 1e9 ? unit / 100 : 0.01;
    glm::dmat3 axes(0);
    int row = 0;
    for (const std::string name : {"CoordAxis", "UpAxis", "FrontAxis"}) {
        const double axis = metadata_number(scene, name.c_str(), row);
        axes[axis == 1   ? 1
             : axis == 2 ? 2
                         : 0][row++] = metadata_number(scene, (name + "Sign").c_str(), 1) < 0 ? -scale : scale;
    }
    return with_z_negated(Transform(glm::determinant(axes) != 0 ? axes : glm::dmat3(scale)));
}

/// From the space that the node turns in, with its origin at the pivot, into the space of its meshes.
Transform pivot_in_mesh_space(const std::vector<const aiNode*>& chain) {
    Transform geometric = identity_transform, pivot = identity_transform;
    for (const aiNode* link : chain) {
        const std::string_view role = helper_role(*link);
        if (role.starts_with("Geometric") && !role.ends_with("Inverse"))
            geometric *= convert_transform(link->mTransformation);
        if (role == "RotationPivot")
            pivot = convert_transform(link->mTransformation);
    }
    return glm::determinant(geometric) != 0 ? glm::inverse(geometric) * pivot : pivot;
}

} // namespace

bool is_helper_of(std::string_view name, const aiNode& node) {
    return std::string_view(node.mName.C_Str()).starts_with(std::string(name).append(helper_mark));
}

Transform convert_transform(const aiMatrix4x4& from) {
    Transform transform = identity_transform;
    for (unsigned row = 0; row < 3; ++row) {
        for (unsigned column = 0; column < 4; ++column) {
            if (!std::isfinite(from[row][column]))
                throw Error("not-finite", "the transform of a node or a bone is not finite; correct it in the model");
            transform[static_cast<int>(column)][static_cast<int>(row)] = from[row][column];
        }
    }
    return with_z_negated(transform);
}

std::vector<NodeOrigin> convert_nodes(const Source& source, Scene& scene) {
    struct Pending {
        const aiNode* node;
        Index parent;
        NodeOrigin origin;
    };
    const Transform root = source.extension == ".fbx" ? fbx_to_metres_y_up(source.scene) : identity_transform;
    std::vector<Pending> pending{{source.scene.mRootNode, no_index, {root, {}}}};
    std::vector<NodeOrigin> origins;
    while (!pending.empty()) {
        auto [from, parent, origin] = std::move(pending.back());
        pending.pop_back();
        if (from == nullptr)
            continue;
        origin.chain.push_back(from);
        if (helper_role(*from).empty()) {
            origin.after = pivot_in_mesh_space(origin.chain);
            Node node{source.decode(from->mName), parent, origin.before};
            for (const aiNode* link : origin.chain)
                node.local *= convert_transform(link->mTransformation);
            node.local *= origin.after;
            node.geometry = glm::inverse(origin.after);
            if (parent == no_index && node.name == source.file_name) // Renaming a file changes only the model's name.
                node.name = "root";
            origins.push_back(std::exchange(origin, {node.geometry, {}}));
            parent = count_of(scene.nodes);
            scene.nodes.push_back(std::move(node));
        }
        for (unsigned child = from->mNumChildren; child > 0; --child)
            pending.push_back({from->mChildren[child - 1], parent, origin});
    }
    return origins;
}

} // namespace meshc::assimp
