// Geomorph targets: each vertex's position and normal in the next level. Levels that share vertices keep their targets
// in separate layers, which are sets of the `next_position` and `next_normal` channels.
#pragma once

#include "formats/scene/channel.h"

namespace meshc {

bool has_geomorph_layer(const Vertices& vertices, Index layer);

/// Adds the layer if it is missing, with each vertex as its own target.
void add_geomorph_layer(Vertices& vertices, Index layer);

/// Makes `vertex` morph into the position and normal of the vertex `target`. The layer must exist.
void aim_at_vertex(Vertices& vertices, Index layer, Index vertex, Index target);

} // namespace meshc
