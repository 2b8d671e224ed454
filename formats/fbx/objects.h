#pragma once

#include "formats/fbx/hierarchy.h"
#include "formats/fbx/shapes.h"

namespace meshc::fbx {

/// Gives the nodes their objects, and the scene its materials, joints and morphs.
void add_objects(const Document& document, const Hierarchy& hierarchy, Shapes& shapes, Omissions& omissions,
                 Scene& scene);

} // namespace meshc::fbx
