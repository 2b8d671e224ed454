// Samples and blends a model's clips. Standard C++17.
#pragma once

#include "formats/pack/pose.h"

namespace meshc::pack {

/// The value at `time`: linear between keys, spherical for a rotation, and constant before the first key and after the
/// last. `keys` must not be empty.
Float4 sample_keys(const Table<Key>& keys, Property property, float time);

/// Interpolates from `from` at t = 0 to `to` at t = 1. A rotation takes the shorter arc.
Float4 mix(Property property, const Float4& from, const Float4& to, float t);

/// A node's transform into its parent's space: scale, then rotation, then translation. Indexed by `Property`.
using Motion = std::array<Float4, 3>;
Matrix to_matrix(const Motion& motion);

/// What a `Motion` cannot express of a transform. Row i is added to the scaled axis i, before the rotation.
using Shear = std::array<Float3, 3>;

/// A model at one moment of a clip.
struct Frame {
    std::vector<Motion> motions; ///< One for each node.
    std::vector<bool> moving;    ///< A node that no track moves stays at rest, whatever its motion says.
    std::vector<float> morph_weights;

    // `sample_clip` fills these for `blend`. Each is empty, or has one entry for each node.
    std::vector<Matrix> rest_locals{};
    std::vector<Shear> shears{}; ///< Zero, unless a moving node was blended with a rest transform that has shear.
};

/// Null if the model has no clip of this name.
const Clip* find_clip(const Pack& pack, const Model& model, std::string_view name);

/// `clip` is one of the model's, or null for the model at rest. `time` is in seconds.
Frame sample_clip(const Pack& pack, const Model& model, const Clip* clip, float time);

/// Interpolates two frames of one model, from `from` at t = 0 to `to` at t = 1. A node that only one of them moves
/// is at rest in the other. If neither frame has `rest_locals`, such a node is taken whole from the one that moves it.
Frame blend(Frame from, const Frame& to, float t);

/// The frame's node transforms in model space, as drawing needs them.
Pose pose_of(const Pack& pack, const Model& model, const Frame& frame);

// These write over `frame` or `pose`, and allocate nothing once that is large enough. Nor does `blend`, if its first
// frame is moved in.

void set_frame(const Pack& pack, const Model& model, const Clip* clip, float time,
               Frame& frame);                                                        ///< See `sample_clip`.
void set_pose(const Pack& pack, const Model& model, const Frame& frame, Pose& pose); ///< See `pose_of`.

/// The transform from stored vertices to the posed model. `pose` is in model space, with a matrix for each node.
Matrix skin_matrix(const Joint& joint, const Pose& pose);

/// `skin_matrix` for each joint of a part's palette.
std::vector<Matrix> skin_matrices(const Pack& pack, const Part& part, const Pose& pose);

namespace detail {

struct ShearedMotion {
    Motion motion;
    Shear shear;
};

/// Splits a transform into the parts that are interpolated. A matrix does not tell which of its axes are negated, nor
/// where an axis of length 0 points, so those are chosen to be nearest to `like`.
ShearedMotion decompose(const Matrix& transform, const Motion& like);

} // namespace detail
} // namespace meshc::pack
