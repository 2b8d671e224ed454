// Prepares animation clips for a pack.
#pragma once

#include "formats/scene/scene.h"
#include "lib/compile/settings.h"
#include "lib/process/placed_mesh.h"

namespace meshc {

/// Drops the tracks that hold a node or a morph at rest, and the keys that interpolation reproduces, both within the
/// settings' tolerance. Rotations that become neighbours are at most 120 degrees apart. A clip that is left with no
/// track stays. With `dense_clips`, every clip instead gets tracks for all the nodes that any clip has.
void reduce_clips(const Settings& settings, const std::vector<Node>& nodes, std::span<const PlacedMesh> meshes,
                  Rig& rig);

} // namespace meshc
