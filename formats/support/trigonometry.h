// The C library's functions differ in their last bits from one system or processor to the next, and a pack may not.
// These use only arithmetic, which is the same everywhere.
#pragma once

#include <array>
#include <cmath>
#include <numbers>

namespace meshc {

struct SineCosine {
    double sine;
    double cosine;
};

/// To within 1e-15, and exact at every multiple of 90.
SineCosine sine_cosine_of_degrees(double degrees);

/// `atan` from -1 to 1, to within 1e-9. It is exact at both ends and at 0.
inline double portable_atan(double x) {
    // A minimax fit of q in atan(x) = x * (pi / 4 + (1 - s) * q(s)), where s = x * x.
    constexpr std::array q = {0.214601816345,  -0.118729931900, 0.081233346198,  -0.061229263326, 0.047505297708,
                              -0.034506628664, 0.020313154082,  -0.007973574726, 0.001484990212};
    // In Estrin's form, the multiplications do not wait for one another.
    const double s = x * x;
    const double s2 = s * s;
    const double s4 = s2 * s2;
    const double low = (q[0] + q[1] * s) + (q[2] + q[3] * s) * s2;
    const double high = (q[4] + q[5] * s) + (q[6] + q[7] * s) * s2 + q[8] * s4;
    return x * (std::numbers::pi / 4 + (1 - s) * (low + high * s4));
}

/// `atan2` for y >= 0, in radians, to within 1e-8. It has no branch, so compilers can work on several angles at once.
inline double portable_atan2(double y, double x) {
    const double across = x + 1e-300; // So that (0, 0) and (0, -0) give 0.
    const double from_y_axis = std::numbers::pi / 4 + portable_atan((std::abs(across) - y) / (std::abs(across) + y));
    return std::numbers::pi / 2 - std::copysign(from_y_axis, across);
}

} // namespace meshc
