#include "formats/support/trigonometry.h"

#include "formats/support/rounding.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace meshc {
namespace {

/// The Taylor series, in Horner form, for up to 45 degrees either way.
SineCosine small_sine_cosine(double radians) {
    constexpr int highest_power = 16;
    const double square = radians * radians;
    double sine = 1;
    double cosine = 1;
    for (int power = highest_power; power > 0; power -= 2) {
        sine = 1 - sine * square / (power * (power + 1));
        cosine = 1 - cosine * square / (power * (power - 1));
    }
    return {radians * sine, cosine};
}

/// The Taylor series of `atan`, in Horner form. It is accurate to 1e-8 for angles up to 22.5 degrees.
double small_atan(double x) {
    double series = 0;
    for (const double coefficient : {1. / 17, 1. / 15, 1. / 13, 1. / 11, 1. / 9, 1. / 7, 1. / 5, 1. / 3, 1.})
        series = coefficient - x * x * series;
    return x * series;
}

/// `atan(y / x)` for 0 <= y <= x and x > 0.
double first_octant_atan(double y, double x) {
    constexpr double tan_22_5_degrees = std::numbers::sqrt2 - 1;
    // A larger angle is measured from 45 degrees, which keeps it within the range of the series.
    const bool is_large = y > tan_22_5_degrees * x;
    const double tangent = is_large ? (y - x) / (y + x) : y / x;
    const double base_angle = is_large ? std::numbers::pi / 4 : 0;
    return small_atan(tangent) + base_angle;
}

} // namespace

SineCosine sine_cosine_of_degrees(double degrees) {
    // These steps do not round, so only what is left after the right angles has any error.
    const double in_one_turn = std::fmod(degrees, 360);
    const double right_angles = portable_round(in_one_turn / 90);
    const auto [sine, cosine] = small_sine_cosine((in_one_turn - 90 * right_angles) * (std::numbers::pi / 180));
    switch (std::lround(right_angles) & 3) {
    case 0: return {sine, cosine};
    case 1: return {cosine, -sine};
    case 2: return {-sine, -cosine};
    default: return {-cosine, sine};
    }
}

double portable_atan2(double y, double x) {
    const double smaller = std::min(y, std::abs(x));
    const double larger = std::max(y, std::abs(x));
    if (larger == 0)
        return 0;
    double angle = first_octant_atan(smaller, larger);
    if (y > std::abs(x))
        angle = std::numbers::pi / 2 - angle;
    if (x < 0)
        angle = std::numbers::pi - angle;
    return angle;
}

} // namespace meshc
