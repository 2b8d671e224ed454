// The steps of a compilation that only characters need.
#pragma once

#include "formats/scene/scene.h"
#include "formats/support/diagnostics.h"
#include "lib/compile/settings.h"
#include "lib/process/placed_mesh.h"

namespace meshc {

/// Bakes the rest pose and drops the rig with `--static`, or with a warning if the layout cannot hold a skin.
void drop_rig_unless_kept(const Settings& settings, Scene& scene, Diagnostics& diagnostics);

/// Where each joint is at rest.
std::vector<Vec3> joint_places(const Scene& scene);

/// Makes the rig follow a transform that is put before every root node, and applied to the model's space.
/// It must scale all axes alike.
void transform_rig(const Transform& root, const std::vector<Node>& nodes, Rig& rig);

/// Gives every clip tracks for all the nodes that any clip moves, so that clips can be blended, and drops the keys
/// that interpolation reproduces within the settings' tolerance.
void reduce_clips(const Settings& settings, const std::vector<Node>& nodes, std::span<const PlacedMesh> meshes,
                  Rig& rig);

} // namespace meshc
