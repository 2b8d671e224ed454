// One number as a function of time, which is in seconds on the file's timeline.
#pragma once

#include <cstdint>
#include <limits>
#include <vector>

namespace meshc::fbx {

/// How a curve goes from a key to the next.
enum class Interpolation {
    hold,      ///< It keeps the key's value until the next key.
    hold_next, ///< It takes the next key's value at once.
    linear,
    cubic,
};

/// A handle of a cubic Bezier segment.
struct Tangent {
    double slope = 0;        ///< Per second.
    double weight = 1.0 / 3; ///< How far the handle reaches along the segment's time, from 0 to 1.
};

struct CurveKey {
    double time = 0;
    double value = 0;
    Interpolation interpolation = Interpolation::linear;
    Tangent left{};
    Tangent right{};
};

/// What a curve does outside its keys.
struct Extrapolation {
    enum class Mode { constant, repeat, accumulate, mirror, slope };

    Mode mode = Mode::constant;
    double cycles = std::numeric_limits<double>::infinity(); ///< After this many, the value holds.
};

/// A time at which a curve may change its direction or jump.
struct Break {
    double time = 0;
    bool jumps_before = false; ///< The value just before differs from that at this time.
    bool jumps_after = false;
};

struct Curve {
    std::vector<CurveKey> keys; ///< At least one. Their times never fall.
    Extrapolation before{};
    Extrapolation after{};

    double value_at(double time) const;

    /// Whether it has one value at all times.
    bool is_constant() const;

    /// No fewer than `add_breaks` adds.
    double max_breaks(double start, double stop) const;

    /// Adds the breaks from `start` to `stop`, those of repeated cycles included.
    void add_breaks(double start, double stop, std::vector<Break>& breaks) const;
};

} // namespace meshc::fbx
