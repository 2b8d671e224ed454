// Vectors of doubles, in which a product of three floats can neither overflow nor underflow. Internal.
#pragma once

#include "formats/pack/records.h"

#include <cmath>

namespace meshc::pack::detail {

using Double3 = std::array<double, 3>;

inline Double3 widen(const Float3& vector) {
    return {vector[0], vector[1], vector[2]};
}

inline Float3 narrow(const Double3& vector) {
    return {static_cast<float>(vector[0]), static_cast<float>(vector[1]), static_cast<float>(vector[2])};
}

inline Double3 subtract(const Double3& a, const Double3& b) {
    return {a[0] - b[0], a[1] - b[1], a[2] - b[2]};
}

inline Double3 divide(const Double3& vector, double divisor) {
    return {vector[0] / divisor, vector[1] / divisor, vector[2] / divisor};
}

inline double dot(const Double3& a, const Double3& b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline Double3 cross(const Double3& a, const Double3& b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

/// At least the vector's length, and cheaper.
inline double manhattan_length(const Double3& vector) {
    return std::abs(vector[0]) + std::abs(vector[1]) + std::abs(vector[2]);
}

inline bool is_finite(const Float3& vector) {
    return std::isfinite(vector[0]) && std::isfinite(vector[1]) && std::isfinite(vector[2]);
}

/// Negative if the matrix mirrors.
inline double determinant(const Matrix& matrix) {
    return dot(widen(matrix[0]), cross(widen(matrix[1]), widen(matrix[2])));
}

} // namespace meshc::pack::detail
