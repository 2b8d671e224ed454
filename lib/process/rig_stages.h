// What skins and morphs need from the stages that make new points.
#pragma once

#include "formats/scene/scene.h"

#include <functional>

namespace meshc {

/// Runs `stage`, which blends the point channels, with a channel for every joint in place of the four largest.
void with_spread_weights(Mesh& mesh, const std::function<void()>& stage);

/// Binds the points from `first` on, which are mirror images, to the joints that lie opposite their own, where the
/// skeleton has such joints.
void mirror_joints(const Transform& reflection, std::span<const Vec3> joint_places, Index first, Mesh& mesh);

/// Gives each morph that lacks them the changes that smoothing its shape makes to the normals.
void add_morph_normals(const Smoothing& smoothing, Mesh& mesh);

/// Keeps each point's `most` largest weights, as whole 255ths that sum to 1. Returns the largest share dropped.
float round_weights(Index most, Mesh& mesh);

/// Moves the mesh by these morph weights and joint transforms, and drops its skin and morphs.
void bake_pose(std::span<const Morph> morphs, std::span<const Transform> joints, Mesh& mesh);

} // namespace meshc
