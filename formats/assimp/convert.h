// From Assimp's structures to the scene model. Assimp's space is right-handed, with counter-clockwise front faces.
#pragma once

#include "formats/scene/scene.h"
#include "formats/support/diagnostics.h"

#include <assimp/scene.h>

namespace meshc::assimp {

/// A file as Assimp has parsed it.
struct Source {
    const aiScene& scene;
    std::string file_name;
    std::string extension; ///< In lower case, with its dot.
    std::string encoding;  ///< Of names, in formats that declare none. Empty is UTF-8.
    Diagnostics& diagnostics;

    /// Version 1.0, that is.
    bool is_gltf() const { return extension == ".gltf" || extension == ".glb"; }

    /// A name or path as UTF-8.
    std::string decode(const aiString& bytes) const;
    std::string decode(std::string_view raw) const;
};

/// Checks every number and index, and throws an Error for what cannot be used.
Mesh convert_mesh(const Source& source, const aiMesh& from);

/// Adds all the materials, with Assimp's numbers.
void convert_materials(const Source& source, Scene& scene);

/// Assimp's node for each of the scene's. Bones and tracks refer to them by name.
using SourceNodes = std::vector<const aiNode*>;

/// Adds the nodes, parents first.
SourceNodes convert_nodes(const Source& source, Scene& scene);

/// Into left-handed space. Throws an Error if it is not finite.
Transform convert_transform(const aiMatrix4x4& from);

/// By node: the index in the rig's morphs of each `aiAnimMesh` of the node's object.
using NodeMorphs = std::map<Index, std::vector<Index>>;

/// Adds bones and morphs to meshes as they are converted.
class RigConverter {
public:
    RigConverter(const Source& source, const SourceNodes& origins, Scene& scene);

    /// `mesh` was converted from `from`, and will be part of `object`. `users` are the nodes that use it.
    void add_piece(const aiMesh& from, Index object, const std::vector<Index>& users, Mesh& mesh);

    /// Once an object has all its pieces: moves it into model space, if it is skinned.
    void finish_object(Index object, Index node);

    NodeMorphs node_morphs;

private:
    void add_bones(const aiMesh& from, Index object, Mesh& mesh);
    Index find_or_add_joint(const aiBone& bone, Index object, Index node);
    void add_morphs(const aiMesh& from, Index node, Mesh& mesh);

    const Source& source_;
    Scene& scene_;
    std::vector<Transform> frames_; ///< From each node's space into the model's.
    std::map<std::string, Index> nodes_by_name_;
    std::map<Index, std::map<Index, Index>> joints_; ///< By object, then by the node of the bone.
};

/// Adds the animations that move something.
void convert_clips(const Source& source, const SourceNodes& origins, const NodeMorphs& node_morphs, Scene& scene);

} // namespace meshc::assimp
