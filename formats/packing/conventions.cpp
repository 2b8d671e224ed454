#include "formats/packing/conventions.h"

namespace meshc::pack {

Transform to_transform(const Matrix& matrix) {
    Transform transform = identity_transform;
    for (std::size_t axis = 0; axis < 4; ++axis)
        transform[static_cast<int>(axis)] = {matrix[axis][0], matrix[axis][1], matrix[axis][2], axis == 3 ? 1 : 0};
    return transform;
}

Matrix to_matrix(const Transform& transform) {
    Matrix matrix;
    for (std::size_t axis = 0; axis < 4; ++axis) {
        const Vec3 row = Vec3(transform[static_cast<int>(axis)]) + 0.0F; // No negative zeros.
        matrix[axis] = {row.x, row.y, row.z};
    }
    return matrix;
}

Transform node_transform(const Model& model, const Matrix& matrix) {
    return (model.flags & Model::right_handed) != 0 ? with_z_negated(to_transform(matrix)) : to_transform(matrix);
}

ConventionChange::ConventionChange(std::uint32_t model_flags, Semantic semantic) {
    const float z = (model_flags & Model::right_handed) != 0 ? -1 : 1,
                v = (model_flags & Model::flipped_v) != 0 ? -1 : 1;
    if (semantic == Semantic::uv) {
        factor.y = v;
        shift.y = v < 0 ? 1 : 0;
    } else if (semantic == Semantic::tangent) {
        factor = {1, 1, z, z * v};
    } else if (semantic == Semantic::binormal) {
        factor = {v, v, z * v, 1};
    } else if (semantic != Semantic::color && semantic != Semantic::weights && semantic != Semantic::joints) {
        factor.z = z;
    }
}

Float4 in_other_hand(Property property, Float4 value) {
    if (property == Property::rotation)
        return {0 - value[0], 0 - value[1], value[2], value[3]};
    return property == Property::translation ? Float4{value[0], value[1], 0 - value[2], 0} : value;
}

} // namespace meshc::pack
