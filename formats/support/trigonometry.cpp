#include "formats/support/trigonometry.h"

#include "formats/support/rounding.h"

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

} // namespace meshc
