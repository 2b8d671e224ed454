#pragma once

#include <cmath>

namespace meshc {

/// The nearest whole number, with halves away from zero. That is `std::round`, except that MinGW's takes the largest
/// number below 0.5 to 1, and a pack may not depend on the system.
inline double portable_round(double value) {
    const double whole = std::trunc(value);
    const bool is_nearer_to_next = std::abs(value - whole) >= 0.5;
    return is_nearer_to_next ? whole + std::copysign(1.0, value) : whole;
}

} // namespace meshc
