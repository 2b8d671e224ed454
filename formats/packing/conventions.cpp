#include "formats/packing/conventions.h"

namespace meshc::pack {

Transform to_transform(const Matrix& matrix) {
    Transform transform = identity_transform;
    for (std::size_t axis = 0; axis < matrix.size(); ++axis) {
        glm::dvec4& column = transform[static_cast<int>(axis)];
        column.x = matrix[axis][0];
        column.y = matrix[axis][1];
        column.z = matrix[axis][2];
    }
    return transform;
}

Matrix to_matrix(const Transform& transform) {
    Matrix matrix;
    for (std::size_t axis = 0; axis < matrix.size(); ++axis) {
        const Vec3 row = Vec3(transform[static_cast<int>(axis)]) + 0.0F; // Adding 0 removes negative zeros.
        matrix[axis] = {row.x, row.y, row.z};
    }
    return matrix;
}

Transform node_transform(const Model& model, const Matrix& matrix) {
    const Transform stored = to_transform(matrix);
    const bool is_right_handed = (model.flags & Model::right_handed) != 0;
    return is_right_handed ? with_z_negated(stored) : stored;
}

ConventionChange::ConventionChange(std::uint32_t model_flags, Semantic semantic) {
    const bool is_right_handed = (model_flags & Model::right_handed) != 0;
    const bool flips_v = (model_flags & Model::flipped_v) != 0;
    const float z_sign = is_right_handed ? -1 : 1;
    const float v_sign = flips_v ? -1 : 1;
    switch (semantic) {
    case Semantic::color:
    case Semantic::weights:
    case Semantic::joints: break;
    case Semantic::uv:
        // A flipped V is 1 - v.
        factor.y = v_sign;
        shift.y = flips_v ? 1 : 0;
        break;
    case Semantic::tangent:
        // W is the handedness of the tangent frame, which either change reverses.
        factor = {1, 1, z_sign, z_sign * v_sign};
        break;
    case Semantic::binormal:
        // It points the way that V grows.
        factor = {v_sign, v_sign, z_sign * v_sign, 1};
        break;
    default: factor.z = z_sign; // Positions and normals.
    }
}

Float4 flip_handedness(Property property, Float4 value) {
    // Unlike `-x`, `0 - x` never gives a negative zero.
    switch (property) {
    case Property::translation: return {value[0], value[1], 0 - value[2], 0};
    case Property::rotation: return {0 - value[0], 0 - value[1], value[2], value[3]};
    default: return value;
    }
}

} // namespace meshc::pack
