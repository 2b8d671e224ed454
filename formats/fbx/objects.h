#pragma once

#include "formats/fbx/hierarchy.h"
#include "formats/fbx/shapes.h"

namespace meshc::fbx {

/// Gives the nodes their objects, and the scene its materials, joints and morphs. Returns what drives those morphs.
std::vector<ShapeChannel> add_objects(const Document& document, const Hierarchy& hierarchy, Omissions& omissions,
                                      Scene& scene);

} // namespace meshc::fbx
