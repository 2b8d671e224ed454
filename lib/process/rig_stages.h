// The stages that keep skins and morphs correct while a mesh is modified.
#pragma once

#include "formats/scene/scene.h"

#include <functional>

namespace meshc {

/// Runs `stage`, which interpolates the point channels. Joint indices cannot be interpolated, so for that time each
/// point has a weight for every joint of the mesh. Afterwards it keeps its four largest.
void with_spread_weights(Mesh& mesh, const std::function<void()>& stage);

/// Rebinds the points from `first_point` on, which are mirror images, to the joints at the mirrored positions of their
/// own, where the skeleton has such joints.
void mirror_joints(const Transform& reflection, std::span<const Vec3> joint_positions, Index first_point, Mesh& mesh);

/// Gives normal offsets to each morph that lacks them, by smoothing the mesh both morphed and at rest.
void add_morph_normals(const Smoothing& smoothing, Mesh& mesh);

/// Keeps each point's `max_weights` largest weights, from 1 to 4, as multiples of 1/255 that sum to 1. Returns the
/// largest fraction of a point's weight that was dropped.
float round_weights(Index max_weights, Mesh& mesh);

/// Deforms the mesh by the morphs' rest weights and these joint transforms, then removes its skin and morphs.
void bake_pose(std::span<const Morph> morphs, std::span<const Transform> joints, Mesh& mesh);

} // namespace meshc
