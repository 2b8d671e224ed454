#include "lib/runtime/matrix.h"

#include "formats/pack/precise_vector.h"

#include <cmath>
#include <cstddef>

namespace meshc::runtime {
namespace {

using pack::detail::determinant;
using pack::detail::widen;

/// A transform flattens space if its least scale is below about this fraction of its greatest.
constexpr double flat_ratio = 1e-6;

double squared_length(const pack::detail::Double3& vector) {
    return pack::detail::dot(vector, vector);
}

} // namespace

D3DMATRIX to_d3d(const pack::Matrix& matrix) {
    D3DMATRIX result{};
    for (std::size_t row = 0; row < 4; ++row)
        for (std::size_t column = 0; column < 3; ++column)
            result.m[row][column] = matrix[row][column];
    result.m[3][3] = 1;
    return result;
}

pack::Matrix to_pack(const D3DMATRIX& matrix) {
    pack::Matrix result{};
    for (std::size_t row = 0; row < 4; ++row)
        for (std::size_t column = 0; column < 3; ++column)
            result[row][column] = matrix.m[row][column];
    return result;
}

D3DMATRIX multiply(const D3DMATRIX& first, const D3DMATRIX& second) {
    D3DMATRIX result{};
    for (int row = 0; row < 4; ++row)
        for (int column = 0; column < 4; ++column)
            for (int term = 0; term < 4; ++term)
                result.m[row][column] += first.m[row][term] * second.m[term][column];
    return result;
}

D3DMATRIX shadow_matrix(const pack::Float4& light, const pack::Float3& point, const pack::Float3& normal) {
    const auto [a, b, c] = normal;
    const pack::Float4 plane = {a, b, c, -(a * point[0] + b * point[1] + c * point[2])};
    const float light_height = a * light[0] + b * light[1] + c * light[2] + plane[3] * light[3];

    D3DMATRIX result{};
    for (std::size_t row = 0; row < 4; ++row) {
        for (std::size_t column = 0; column < 4; ++column)
            result.m[row][column] = -plane[row] * light[column];
        result.m[row][row] += light_height;
    }
    return result;
}

bool mirrors(const D3DMATRIX& matrix) {
    const pack::Matrix affine = detail::affine_near(matrix, {0, 0, 0});
    const double volume = determinant(affine);
    if (volume >= 0)
        return false;

    // The determinant of a flattening transform is rounding error, of either sign.
    double squared_elements = 0;
    double squared_cofactors = 0;
    for (std::size_t row = 0; row < 3; ++row) {
        const pack::detail::Double3 axis = widen(affine[row]);
        squared_elements += squared_length(axis);
        squared_cofactors += squared_length(pack::detail::cross(axis, widen(affine[(row + 1) % 3])));
    }
    return -volume > flat_ratio * std::sqrt(squared_elements * squared_cofactors);
}

pack::Float3 eye_of(const D3DMATRIX& view) {
    // The view transform takes the eye to the origin. Solve eye * view = 0 by Cramer's rule.
    const pack::Matrix affine = to_pack(view);
    const double view_determinant = determinant(affine);
    pack::Float3 eye{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        pack::Matrix replaced = affine;
        replaced[axis] = affine[3];
        eye[axis] = static_cast<float>(-determinant(replaced) / view_determinant);
    }
    return eye;
}

bool is_right_handed(const D3DMATRIX& projection) {
    return double{projection.m[0][0]} * projection.m[1][1] * detail::forward_sign(projection) < 0;
}

float detail::forward_sign(const D3DMATRIX& projection) {
    // W tells which way is forward even when depth is reversed; an orthographic projection has only depth.
    const auto& m = projection.m;
    const bool is_perspective = m[2][3] != 0;
    const float forward = is_perspective ? m[2][3] : m[2][2];
    return forward < 0 ? -1.0F : 1.0F;
}

pack::Matrix detail::affine_near(const D3DMATRIX& matrix, const pack::Float3& point) {
    const auto& m = matrix.m;
    const auto transformed = [&](std::size_t column) {
        return point[0] * m[0][column] + point[1] * m[1][column] + point[2] * m[2][column] + m[3][column];
    };
    const float w = transformed(3);
    if (w == 0)
        return to_pack(matrix);

    // Each axis is the derivative of the transformed point, after its division by w.
    pack::Matrix affine{};
    for (std::size_t column = 0; column < 3; ++column) {
        const float image = transformed(column) / w;
        affine[3][column] = image;
        for (std::size_t axis = 0; axis < 3; ++axis) {
            affine[axis][column] = (m[axis][column] - image * m[axis][3]) / w;
            affine[3][column] -= point[axis] * affine[axis][column];
        }
    }
    return affine;
}

} // namespace meshc::runtime
