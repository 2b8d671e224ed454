// From Assimp's structures to the scene model. Assimp's space is right-handed, with counter-clockwise front faces.
#pragma once

#include "formats/assimp/mtl.h"
#include "formats/scene/scene.h"
#include "formats/support/diagnostics.h"

#include <assimp/scene.h>

namespace meshc::assimp {

inline bool is_gltf(std::string_view extension) {
    return extension == ".gltf" || extension == ".glb" || extension == ".vrm";
}

struct Source {
    const aiScene& scene;
    std::string file_name;
    std::string extension;
    std::string encoding;
    Diagnostics& diagnostics;
    float full_color = 1;                     ///< The red, green and blue of a white vertex.
    std::vector<UvTransform> uv_transforms{}; ///< For each material of an OBJ; else empty.

    bool is_gltf() const { return assimp::is_gltf(extension); }

    /// A name or path as UTF-8.
    std::string decode(const aiString& bytes) const;
};

/// Checks every number and index, and throws an Error for what cannot be used.
Mesh convert_mesh(const Source& source, const aiMesh& from);

/// Fills in Assimp's materials from the libraries that the `mtllib` statements name, and gives each one's transform.
std::vector<UvTransform> describe_obj_materials(const Source& source, const std::vector<std::string>& statements,
                                                SideFiles& side_files);

/// Adds each material twice: as it is, and after them all, for the meshes that have vertex colours.
void convert_materials(const Source& source, Scene& scene);

/// Assimp spells out an FBX node's pivots and offsets as a chain of helper nodes above it. They become one node
/// again, whose local transform is `before`, times the transforms of the `chain`, times `after`.
struct NodeOrigin {
    Transform before = identity_transform;
    std::vector<const aiNode*> chain;
    Transform after = identity_transform;
};

/// Adds the nodes, parents first, in metres and with Y up where the file says how.
std::vector<NodeOrigin> convert_nodes(const Source& source, Scene& scene);

bool is_helper_of(std::string_view name, const aiNode& node);

/// Into left-handed space. Throws an Error if it is not finite.
Transform convert_transform(const aiMatrix4x4& from);

/// The scene's morph for each of the anim meshes of the object that a node uses.
using NodeMorphs = std::map<Index, std::vector<Index>>;

/// Adds bones and morphs to meshes as they are converted.
class RigConverter {
public:
    RigConverter(const Source& source, const std::vector<NodeOrigin>& origins, Scene& scene);

    /// `mesh` is what `from` became, and is to be a piece of `object`, which `users` use.
    void add_piece(const aiMesh& from, Index object, const std::vector<Index>& users, Mesh& mesh);

    /// Once an object has all its pieces: moves it into model space, if it is skinned.
    void finish_object(Index object, Index node);

    NodeMorphs node_morphs;

private:
    void add_bones(const aiMesh& from, Index object, Mesh& mesh);
    void add_morphs(const aiMesh& from, const std::vector<Index>& users, Mesh& mesh);

    const Source& source_;
    Scene& scene_;
    std::vector<Transform> frames_;
    std::map<std::string, Index> nodes_by_name_;
    std::map<std::pair<Index, Index>, Index> joints_; ///< By object and node.
};

void convert_clips(const Source& source, const std::vector<NodeOrigin>& origins, const NodeMorphs& node_morphs,
                   Scene& scene);

} // namespace meshc::assimp
