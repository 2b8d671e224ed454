#include "formats/mqo/rigging.h"

#include "formats/support/assert.h"

namespace meshc::mqo {
namespace {

/// What the `bone:` objects of a document hold.
struct Skeleton {
    bool exists = false;
    std::vector<bool> is_bone_material; ///< For each material.
};

bool is_skeleton_name(std::string_view name) {
    return name.starts_with("bone:");
}

/// A bone is a triangle, named by its material. Lines only link bones, and may have any material.
Skeleton find_skeleton(const Scene& scene) {
    Skeleton skeleton;
    skeleton.is_bone_material.resize(scene.materials.size());
    for (Index object = 0; object < scene.objects.size(); ++object) {
        if (!is_skeleton_name(scene.nodes[object].name))
            continue;
        const Mesh& mesh = scene.objects[object].mesh;
        for (Index face = 0; face < mesh.face_count(); ++face) {
            skeleton.exists = true;
            const Index material = mesh.face_materials[face];
            if (mesh.face_size(face) >= 3 && material < scene.materials.size())
                skeleton.is_bone_material[material] = true;
        }
    }
    return skeleton;
}

bool uses_bone_material(const Mesh& mesh, const Skeleton& skeleton) {
    for (const Index material : mesh.face_materials)
        if (material < skeleton.is_bone_material.size() && skeleton.is_bone_material[material])
            return true;
    return false;
}

/// An anchor is a volume that binds the vertices inside it to the bone with the same material. "anchor" is also a
/// plain word, so the name needs support: a bone's material, or the form `anchor|skin`. That form is enough by itself,
/// since some real rigs give their anchors a material that no bone has.
bool is_anchor(std::string_view name, const Mesh& mesh, const Skeleton& skeleton) {
    if (!name.starts_with("anchor"))
        return false;
    const bool names_a_skin = name.find('|') != std::string_view::npos;
    return names_a_skin || uses_bone_material(mesh, skeleton);
}

} // namespace

void mark_rigging(Scene& scene) {
    MESHC_ASSERT(scene.nodes.size() == scene.objects.size());
    const Skeleton skeleton = find_skeleton(scene);
    if (!skeleton.exists)
        return;
    for (Index object = 0; object < scene.objects.size(); ++object) {
        Node& node = scene.nodes[object];
        const bool is_helper = node.name.starts_with("MCS:");
        node.is_rigging =
            is_skeleton_name(node.name) || is_helper || is_anchor(node.name, scene.objects[object].mesh, skeleton);
    }
}

} // namespace meshc::mqo
