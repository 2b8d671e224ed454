// Moving a model's nodes. Standard C++17.
#pragma once

#include "formats/pack/reader.h"

#include <vector>

namespace meshc::pack {

/// The transform that applies `first`, then `second`.
Matrix multiply(const Matrix& first, const Matrix& second);
Float3 transform_point(const Matrix& matrix, const Float3& point);

/// A matrix for each node of a model.
using Pose = std::vector<Matrix>;

/// From each node into its parent, at rest. Change those that are to move, then call `to_model_space`.
Pose rest_pose(const Pack& pack, const Model& model);

/// From transforms into the parents' spaces, to those into the model's, which drawing takes.
Pose to_model_space(const Pack& pack, const Model& model, Pose locals);

/// From the space that a part is stored in into the model's. An empty pose is the rest pose.
Matrix part_matrix(const Pack& pack, const Model& model, const Part& part, const Pose& pose);

} // namespace meshc::pack
