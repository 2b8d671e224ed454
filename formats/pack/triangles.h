// The triangles of a part, whatever its layout and primitive. Standard C++17.
#pragma once

#include "formats/pack/pose.h"

namespace meshc::pack {

/// The corners are in the order that makes cross(positions[1] - positions[0], positions[2] - positions[0]) point out of
/// the front face, whatever the model's handedness and winding.
struct Triangle {
    std::array<Float3, 3> positions;      ///< In model space.
    std::array<std::uint32_t, 3> indices; ///< Of the corners' vertices, as `AttributeReader` takes them.
    std::uint32_t number;                 ///< Among the primitives that the part draws.
};

/// The triangles of one of the model's parts, in drawing order: morphed, skinned and placed. Points and lines give
/// none. It leaves out triangles with two corners in one place, such as those that join strips, and any that are not
/// finite.
///
/// `pose` is in model space. Nodes and morphs that `pose` and `morph_weights` have no entry for are at rest.
std::vector<Triangle> read_triangles(const Pack& pack, const Model& model, const Part& part, const Pose& pose = {},
                                     const std::vector<float>& morph_weights = {});

} // namespace meshc::pack
