// Converts between the compiler's values and those that a pack stores, in the conventions of its model's flags.
#pragma once

#include "formats/pack/records.h"
#include "formats/scene/geometry.h"

namespace meshc::pack {

Transform to_transform(const Matrix& matrix);
Matrix to_matrix(const Transform& transform);

/// One of the model's matrices in left-handed space, whatever the model's handedness.
Transform node_transform(const Model& model, const Matrix& matrix);

/// A key's value with the Z axis negated, which changes its handedness.
Float4 flip_handedness(Property property, Float4 value);

/// Converts an attribute between Direct3D's conventions and those of a model's flags. It is its own inverse.
struct ConventionChange {
    Vec4 factor{1};
    Vec4 shift{0};

    ConventionChange(std::uint32_t model_flags, Semantic semantic);
    Vec4 operator()(Vec4 value) const { return value * factor + shift; }
};

} // namespace meshc::pack
