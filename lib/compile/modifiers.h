#pragma once

#include "formats/scene/scene.h"
#include "formats/support/diagnostics.h"

namespace meshc {

/// The corners that the scene will have after its modifiers. Throws an Error past the limit, before any of that work
/// is done, and warns of what can only be approximated.
double check_modifiers(const Scene& scene, Diagnostics& diagnostics);

/// Mirror, lathe and patch, in that order. Removes the lines and points that remain, and returns them as a mesh.
Mesh apply_modifiers(std::span<const Vec3> joint_positions, Object& object);

/// Adds the lines and points that each object left as objects of their own, which the same nodes use. They have no
/// normals to light, so they get unlit copies of their materials.
void add_loose_objects(std::vector<Mesh> loose, Scene& scene);

} // namespace meshc
