// The C library's functions differ in their last bits from one system or processor to the next, and a pack may not.
// These use only arithmetic, which is the same everywhere.
#pragma once

namespace meshc {

struct SineCosine {
    double sine;
    double cosine;
};

/// To within 1e-15, and exact at every multiple of 90.
SineCosine sine_cosine_of_degrees(double degrees);

/// `atan2` for y >= 0, in radians, to within 1e-8.
double portable_atan2(double y, double x);

} // namespace meshc
