#include "formats/scene/geometry.h"

#include <glm/matrix.hpp>

namespace meshc {
namespace {

/// What rounding can leave of a product of doubles that should be 0, as a share of its factors.
constexpr double rounding_share = 1e-14;

double matrix_norm(const glm::dmat3& matrix) {
    return std::sqrt(squared_length(matrix[0]) + squared_length(matrix[1]) + squared_length(matrix[2]));
}

} // namespace

bool is_flattening(const Transform& transform) {
    const glm::dmat3 axes(transform);
    const double size = matrix_norm(axes);
    return std::abs(glm::determinant(axes)) <= rounding_share * size * size * size;
}

Transform inverse_or_identity(const Transform& transform) {
    Transform invertible = transform;
    if (is_flattening(transform)) {
        // The cofactors take the direction that is lost to the plane's normal, and all within the plane to 0.
        const glm::dmat3 cofactors = normal_transform(transform);
        const double area = matrix_norm(cofactors);
        const double size = matrix_norm(transform);
        if (area <= rounding_share * size * size)
            return identity_transform;
        invertible = glm::dmat3(transform) + cofactors / std::sqrt(area);
        invertible[3] = transform[3];
    }
    const Transform inverse = glm::inverse(invertible);
    for (int column = 0; column < 4; ++column)
        if (!(glm::length(inverse[column]) < std::numeric_limits<float>::max())) // Negated, to catch NaN.
            return identity_transform;
    return inverse;
}

} // namespace meshc
