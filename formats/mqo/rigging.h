// The plug-ins Keynote and Mikoto store a rig as ordinary objects, and find them by the start of their names.
#pragma once

#include "formats/scene/scene.h"

namespace meshc::mqo {

/// Sets `is_rigging` on the nodes whose faces describe such a rig, and are not part of the picture. Node i must be that
/// of object i, and faces with no material must not have been given the default one yet.
void mark_rigging(Scene& scene);

} // namespace meshc::mqo
