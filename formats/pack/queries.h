// Questions about a model's nodes, materials and subsets. None of them allocates. Standard C++17.
#pragma once

#include "formats/pack/pose.h"

namespace meshc::pack {

/// The first node with this name, counted from the model's first, or `none`.
std::uint32_t find_node(const Pack& pack, const Model& model, std::string_view name);

/// The first material with this name that the model draws or keeps, as an index into `pack.materials`, or `none`.
/// It is never a split material's copy.
std::uint32_t find_material(const Pack& pack, const Model& model, std::string_view name);

/// The transform from a node's space into model space. `pose` is in model space, or empty for the rest pose.
/// A node that the model lacks, such as `none`, gives the identity.
Matrix node_matrix(const Pack& pack, const Model& model, std::uint32_t node, const Pose& pose = {});

/// `node_matrix`, followed by the model's `world` matrix. It is the world matrix of anything attached to the node.
Matrix node_world_matrix(const Pack& pack, const Model& model, std::uint32_t node, const Matrix& world,
                         const Pose& pose = {});

/// The matrix with axes of unit length, so that an attached model keeps its own size. An axis of length 0 stays so.
Matrix without_scale(const Matrix& matrix);

/// Every part of the model has a subset below this; see `Pack::subset_of`.
std::uint32_t subset_count(const Pack& pack, const Model& model);

/// The subset's index into `pack.materials`, or `none` if the model neither draws nor keeps it.
std::uint32_t subset_material(const Pack& pack, const Model& model, std::uint32_t subset);

} // namespace meshc::pack
