#pragma once

#include "formats/scene/scene.h"

namespace meshc {

/// Subdivides a mesh of polygons. Open edges are treated as creases. Normals and hard edges are dropped.
/// Throws an Error for a mesh that OpenSubdiv refuses.
void apply_patch(const Patch& patch, Mesh& mesh);

/// OpenSubdiv's version, such as "3.5.0".
std::string subdivision_version();

} // namespace meshc
