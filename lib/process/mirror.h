#pragma once

#include "formats/scene/scene.h"

namespace meshc {

/// Adds the mirror image for each axis in turn, after the faces already there, as Metasequoia does.
/// Throws an Error if that would pass the limit on corners.
void apply_mirror(const Mirror& mirror, std::span<const Vec3> joint_places, Mesh& mesh);

} // namespace meshc
