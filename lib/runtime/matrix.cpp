#include "lib/runtime/matrix.h"

namespace meshc::runtime {
namespace {

/// Of the upper left 3 by 3.
double determinant(const D3DMATRIX& matrix) {
    const auto at = [&](int row, int column) { return double{matrix.m[row][column % 3]}; };
    double sum = 0;
    for (int column = 0; column < 3; ++column)
        sum += at(0, column) * (at(1, column + 1) * at(2, column + 2) - at(1, column + 2) * at(2, column + 1));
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
    pack::Float3 eye{};
    for (std::size_t axis = 0; axis < 3; ++axis) { // Cramer's rule for eye * view = 0.
        D3DMATRIX replaced = view;
        for (std::size_t column = 0; column < 3; ++column)
            replaced.m[axis][column] = -view.m[3][column];
        eye[axis] = static_cast<float>(determinant(replaced) / determinant(view));
    }
    return eye;
}

bool is_right_handed(const D3DMATRIX& projection) {
    // W tells which way is forward even when depth is reversed; an orthographic projection has only depth.
    const float forward = projection.m[2][3] != 0 ? projection.m[2][3] : projection.m[2][2];
    return double{projection.m[0][0]} * projection.m[1][1] * forward < 0;
}

} // namespace meshc::runtime
