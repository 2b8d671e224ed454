// Samples and blends a model's clips. Standard C++17.
#pragma once

#include "formats/pack/pose.h"

namespace meshc::pack {

/// The value at a time: linear between keys, spherical for a rotation, and held before the first and after the last.
Float4 sample_keys(const Table<Key>& keys, Property property, float time);
Float4 mix(Property property, const Float4& from, const Float4& to, float share);

/// A node's transform into its parent's space: scale, then rotation, then translation. Indexed by `Property`.
using Motion = std::array<Float4, 3>;
Matrix to_matrix(const Motion& motion);

/// A model at one moment of a clip.
struct Frame {
    std::vector<Motion> motions; ///< One for each node.
    std::vector<bool> moving;    ///< A node that no track moves stays at rest, whatever its motion says.
    std::vector<float> morph_weights;
};

/// Null if the model has no clip of this name.
const Clip* find_clip(const Pack& pack, const Model& model, std::string_view name);

/// With no clip, the model at rest. `time` is in seconds.
Frame sample_clip(const Pack& pack, const Model& model, const Clip* clip, float time);

/// Of two frames of one model.
Frame blend(Frame from, const Frame& to, float share);

/// In model space, as drawing takes it.
Pose pose_of(const Pack& pack, const Model& model, const Frame& frame);

/// For each joint of a part's palette, what takes its vertices into the posed model.
std::vector<Matrix> skin_matrices(const Pack& pack, const Part& part, const Pose& pose);

} // namespace meshc::pack
