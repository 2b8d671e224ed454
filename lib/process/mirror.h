#pragma once

#include "formats/scene/scene.h"

namespace meshc {

/// Appends the mirror image for each axis in turn, after the existing faces, as Metasequoia does. `joint_positions` has
/// the rest position of each joint of the rig. Throws an Error if the result would pass the limit on corners.
void apply_mirror(const Mirror& mirror, std::span<const Vec3> joint_positions, Mesh& mesh);

} // namespace meshc
