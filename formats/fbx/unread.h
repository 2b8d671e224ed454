#pragma once

#include "formats/fbx/hierarchy.h"

namespace meshc::fbx {

/// Looks for the features that change the picture, and that no other part of the reader meets. The scene must have its
/// objects.
void find_unread_features(const Document& document, const Hierarchy& hierarchy, const Animation& animation,
                          const Scene& scene, Omissions& omissions);

} // namespace meshc::fbx
