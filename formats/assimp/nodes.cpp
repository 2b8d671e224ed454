#include "formats/assimp/convert.h"
#include "formats/support/assert.h"

#include <glm/matrix.hpp>

namespace meshc::assimp {
namespace {

constexpr std::string_view helper_mark = "_$AssimpFbx$_";

/// "RotationPivot" for the helper "arm_$AssimpFbx$_RotationPivot"; empty for a real node.
std::string_view helper_role(const aiNode& node) {
    const std::string_view name = node.mName.C_Str();
    const std::size_t mark = name.rfind(helper_mark);
    if (mark == std::string_view::npos || node.mNumMeshes > 0)
        return {};
    return name.substr(mark + helper_mark.size());
}

template <class Number>
std::optional<double> metadata_of_type(const aiMetadata& metadata, const std::string& key) {
    Number value{};
    if (!metadata.Get(key, value))
        return std::nullopt;
    return static_cast<double>(value);
}

/// Assimp returns a value only as the exact type that it was stored with.
double metadata_number(const aiScene& scene, const std::string& key, double fallback) {
    if (scene.mMetaData == nullptr)
        return fallback;
    if (const auto value = metadata_of_type<double>(*scene.mMetaData, key))
        return *value;
    if (const auto value = metadata_of_type<float>(*scene.mMetaData, key))
        return *value;
    return metadata_of_type<std::int32_t>(*scene.mMetaData, key).value_or(fallback);
}

/// An FBX file states its unit in centimetres.
double fbx_metres_per_unit(const aiScene& scene) {
    constexpr double min_unit = 1e-9;
    constexpr double max_unit = 1e9;
    constexpr double centimetres_per_metre = 100;
    const double unit = metadata_number(scene, "UnitScaleFactor", 1);
    const bool is_plausible = unit > min_unit && unit < max_unit;
    return (is_plausible ? unit : 1) / centimetres_per_metre;
}

/// 0, 1 or 2 for the file's X, Y or Z. Any other value counts as X.
int fbx_axis(const aiScene& scene, const std::string& key, int fallback) {
    const double axis = metadata_number(scene, key, fallback);
    if (axis == 1 || axis == 2)
        return static_cast<int>(axis);
    return 0;
}

/// Assimp leaves an FBX file's unit and axes in the metadata.
Transform fbx_to_metres_y_up(const aiScene& scene) {
    // These name the file's axes that become X, Y and Z.
    constexpr std::array axis_keys = {"CoordAxis", "UpAxis", "FrontAxis"};
    const double scale = fbx_metres_per_unit(scene);
    glm::dmat3 axes(0);
    for (int row = 0; row < 3; ++row) {
        const std::string key = axis_keys[static_cast<std::size_t>(row)];
        const int column = fbx_axis(scene, key, row);
        const bool is_reversed = metadata_number(scene, key + "Sign", 1) < 0;
        axes[column][row] = is_reversed ? -scale : scale;
    }
    if (glm::determinant(axes) == 0) // The file names one axis twice.
        axes = glm::dmat3(scale);
    return with_z_negated(Transform(axes));
}

/// From the space that the node rotates in, with its origin at the pivot, into the space of its meshes.
Transform pivot_in_mesh_space(const std::vector<const aiNode*>& chain) {
    Transform geometric = identity_transform;
    Transform pivot = identity_transform;
    for (const aiNode* link : chain) {
        const std::string_view role = helper_role(*link);
        if (role.starts_with("Geometric") && !role.ends_with("Inverse"))
            geometric *= convert_transform(link->mTransformation);
        if (role == "RotationPivot")
            pivot = convert_transform(link->mTransformation);
    }
    if (glm::determinant(geometric) == 0)
        return pivot;
    return glm::inverse(geometric) * pivot;
}

/// The one node that stands for the whole chain.
Node collapse_chain(const Source& source, const NodeOrigin& origin, Index parent) {
    MESHC_ASSERT(!origin.chain.empty());
    Node node{.name = source.decode(origin.chain.back()->mName), .parent = parent, .local = origin.before};
    for (const aiNode* link : origin.chain)
        node.local *= convert_transform(link->mTransformation);
    node.local *= origin.after;
    node.geometry = glm::inverse(origin.after);
    // Some of Assimp's readers name the root after the file. Renaming a file must change only the model's name.
    if (parent == no_index && node.name == source.file_name)
        node.name = "root";
    return node;
}

/// One of Assimp's nodes that has yet to be visited.
struct PendingNode {
    const aiNode* node;
    Index parent;
    NodeOrigin origin; ///< Its chain has the helpers between `parent` and `node`.
};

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
    NodeOrigin root_origin;
    if (source.extension == ".fbx")
        root_origin.before = fbx_to_metres_y_up(source.scene);

    // Depth first, without recursion: a file may nest its nodes to any depth.
    std::vector<PendingNode> stack;
    stack.push_back({.node = source.scene.mRootNode, .parent = no_index, .origin = root_origin});
    std::vector<NodeOrigin> origins;
    while (!stack.empty()) {
        auto [from, parent, origin] = std::move(stack.back());
        stack.pop_back();
        if (from == nullptr)
            continue;
        origin.chain.push_back(from);
        const bool ends_chain = helper_role(*from).empty();
        if (ends_chain) {
            origin.after = pivot_in_mesh_space(origin.chain);
            scene.nodes.push_back(collapse_chain(source, origin, parent));
            origins.push_back(origin);

            // Its children start new chains, which first undo the move to the pivot.
            parent = count_of(scene.nodes) - 1;
            origin = NodeOrigin();
            origin.before = scene.nodes[parent].geometry;
        }
        // Last to first, so that they leave the stack in order.
        for (unsigned child = from->mNumChildren; child > 0; --child)
            stack.push_back({.node = from->mChildren[child - 1], .parent = parent, .origin = origin});
    }
    return origins;
}

} // namespace meshc::assimp
