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

namespace detail {

/// `read_triangles` for many parts of one model. Its arguments must outlive it.
class TriangleReader {
public:
    TriangleReader(const Pack& pack, const Model& model, const Pose& pose, const std::vector<float>& morph_weights)
        : pack_(pack), model_(model), pose_(pose), morph_weights_(morph_weights) {}

    std::vector<Triangle> read(const Part& part);

private:
    /// Fills `bones_` and `all_weights_`, with rest values for those that were not given.
    void complete_deformation();

    const Pack& pack_;
    const Model& model_;
    const Pose& pose_;
    const std::vector<float>& morph_weights_;
    Pose bones_;
    std::vector<float> all_weights_;
    bool is_complete_ = false;
};

} // namespace detail
} // namespace meshc::pack
