#include "lib/runtime/matrix.h"

#include <cstddef>

namespace meshc::runtime {
namespace {

/// The determinant of the upper left 3 by 3, by expansion along the first row.
double determinant(const D3DMATRIX& matrix) {
    const auto& m = matrix.m;
    double sum = 0;
    for (int column = 0; column < 3; ++column) {
        const int second = (column + 1) % 3;
        const int third = (column + 2) % 3;
        const double cofactor = double{m[1][second]} * m[2][third] - double{m[1][third]} * m[2][second];
        sum += m[0][column] * cofactor;
    }
    return sum;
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

D3DMATRIX multiply(const D3DMATRIX& first, const D3DMATRIX& second) {
    D3DMATRIX result{};
    for (int row = 0; row < 4; ++row)
        for (int column = 0; column < 4; ++column)
            for (int term = 0; term < 4; ++term)
                result.m[row][column] += first.m[row][term] * second.m[term][column];
    return result;
}

bool mirrors(const D3DMATRIX& matrix) {
    return determinant(matrix) < 0;
}

pack::Float3 eye_of(const D3DMATRIX& view) {
    // The view transform takes the eye to the origin. Solve eye * view = 0 by Cramer's rule.
    const double view_determinant = determinant(view);
    pack::Float3 eye{};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        D3DMATRIX replaced = view;
        for (std::size_t column = 0; column < 3; ++column)
            replaced.m[axis][column] = -view.m[3][column];
        eye[axis] = static_cast<float>(determinant(replaced) / view_determinant);
    }
    return eye;
}

bool is_right_handed(const D3DMATRIX& projection) {
    // W tells which way is forward even when depth is reversed; an orthographic projection has only depth.
    const auto& m = projection.m;
    const bool is_perspective = m[2][3] != 0;
    const float forward = is_perspective ? m[2][3] : m[2][2];
    return double{m[0][0]} * m[1][1] * forward < 0;
}

} // namespace meshc::runtime
