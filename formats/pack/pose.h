// Moving a model's nodes. Standard C++17.
#pragma once

#include "formats/pack/reader.h"

#include <vector>

namespace meshc::pack {

/// The transform that applies `first`, then `second`.
Matrix multiply(const Matrix& first, const Matrix& second);
Float3 transform_point(const Matrix& matrix, const Float3& point);
Float3 transform_direction(const Matrix& matrix, const Float3& direction);

/// A matrix for each node of a model.
using Pose = std::vector<Matrix>;

/// Each node's local transform at rest. Change those that are to move, then call `to_model_space`.
Pose rest_pose(const Pack& pack, const Model& model);

/// `rest_pose` in model space, written over `pose`. It allocates nothing once `pose` is large enough.
void set_rest_pose(const Pack& pack, const Model& model, Pose& pose);

/// Converts local transforms to model-space ones, which drawing needs. Missing ones are taken as the identity.
Pose to_model_space(const Pack& pack, const Model& model, Pose locals);

/// The transform from a part's stored vertices to model space. `pose` is in model space, or empty for the rest pose.
Matrix part_matrix(const Pack& pack, const Model& model, const Part& part, const Pose& pose);

} // namespace meshc::pack
