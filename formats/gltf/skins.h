#pragma once

#include "formats/gltf/nodes.h"
#include "formats/gltf/primitive.h"

namespace meshc::gltf {

/// One of the file's skins, as part of the rig.
struct Skin {
    Value json;
    RigRange joints;
    /// From the space of the skin's meshes into the model's.
    Transform bind_shape = identity_transform;
};

/// Adds the skin's joints to the rig. `frames` take each of the scene's nodes into the model.
Skin add_skin(Document& document, Value json, const Hierarchy& hierarchy, std::span<const Transform> frames, Rig& rig);

/// Moves a weighted object into model space. Its joints alone place it, and only its points that have no weight follow
/// `node`.
void bind_object(const Skin& skin, Index node, Object& object, Rig& rig);

} // namespace meshc::gltf
