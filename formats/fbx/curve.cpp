#include "formats/fbx/curve.h"

#include <algorithm>
#include <cmath>
#include <span>

namespace meshc::fbx {
namespace {

using Keys = std::span<const CurveKey>;
using Mode = Extrapolation::Mode;

double bezier(double p0, double p1, double p2, double p3, double t) {
    const double s = 1 - t;
    return s * s * (s * p0 + 3 * t * p1) + t * t * (t * p3 + 3 * s * p2);
}

/// The parameter at which a segment has covered this fraction of its time. Weights from 0 to 1 never turn time back.
double bezier_parameter(double from_weight, double to_weight, double fraction) {
    constexpr double even_weight = Tangent().weight;
    if (from_weight == even_weight && to_weight == even_weight)
        return fraction;
    constexpr int halvings = 40;
    double low = 0;
    double high = 1;
    for (int step = 0; step < halvings; ++step) {
        const double middle = (low + high) / 2;
        if (bezier(0, from_weight, 1 - to_weight, 1, middle) < fraction)
            low = middle;
        else
            high = middle;
    }
    return (low + high) / 2;
}

/// `time` is strictly between the keys.
double segment_value(const CurveKey& from, const CurveKey& to, double time) {
    const double seconds = to.time - from.time;
    const double fraction = (time - from.time) / seconds;
    switch (from.interpolation) {
    case Interpolation::hold: return from.value;
    case Interpolation::hold_next: return to.value;
    case Interpolation::linear: return from.value + fraction * (to.value - from.value);
    case Interpolation::cubic: break;
    }
    return bezier(from.value, from.value + from.right.slope * from.right.weight * seconds,
                  to.value - to.left.slope * to.left.weight * seconds, to.value,
                  bezier_parameter(from.right.weight, to.left.weight, fraction));
}

/// The end values hold outside the keys.
double value_within(Keys keys, double time) {
    const auto next = std::upper_bound(keys.begin(), keys.end(), time,
                                       [](double wanted, const CurveKey& key) { return wanted < key.time; });
    if (next == keys.begin())
        return next->value;
    const CurveKey& key = *std::prev(next);
    return next == keys.end() || key.time == time ? key.value : segment_value(key, *next, time);
}

/// The slope at one end of the segment between two keys. `tangent` is the handle at that end.
double end_slope(const CurveKey& from, const CurveKey& to, const Tangent& tangent) {
    if (from.interpolation == Interpolation::cubic)
        return tangent.slope;
    const bool is_sloped = from.interpolation == Interpolation::linear && to.time > from.time;
    return is_sloped ? (to.value - from.value) / (to.time - from.time) : 0;
}

double period_of(Keys keys) {
    return keys.back().time - keys.front().time;
}

bool repeats(Keys keys, const Extrapolation& side) {
    return side.mode != Mode::constant && side.mode != Mode::slope && period_of(keys) > 0 && side.cycles >= 1;
}

/// The cycle that a time falls in. The keys themselves are cycle 0.
double cycle_at(const Curve& curve, double time) {
    const Keys keys = curve.keys;
    if (time < keys.front().time && repeats(keys, curve.before))
        return -std::min(std::ceil((keys.front().time - time) / period_of(keys)), curve.before.cycles);
    if (time > keys.back().time && repeats(keys, curve.after))
        return std::min(std::ceil((time - keys.back().time) / period_of(keys)), curve.after.cycles);
    return 0;
}

bool runs_backwards(const Curve& curve, double cycle) {
    return (cycle < 0 ? curve.before : curve.after).mode == Mode::mirror && std::fmod(cycle, 2) != 0;
}

Break break_at(Keys keys, std::size_t index) {
    const CurveKey& key = keys[index];
    Break found{.time = key.time};
    if (index > 0 && keys[index - 1].value != key.value)
        found.jumps_before = keys[index - 1].interpolation == Interpolation::hold || keys[index - 1].time == key.time;
    if (index + 1 < keys.size() && keys[index + 1].value != key.value)
        found.jumps_after = key.interpolation == Interpolation::hold_next;
    return found;
}

} // namespace

double Curve::value_at(double time) const {
    const CurveKey& first = keys.front();
    const CurveKey& last = keys.back();
    if (keys.size() == 1)
        return first.value;
    if (time < first.time && before.mode == Mode::slope)
        return first.value + (time - first.time) * end_slope(first, keys[1], first.right);
    if (time > last.time && after.mode == Mode::slope)
        return last.value + (time - last.time) * end_slope(keys[keys.size() - 2], last, last.left);

    const double cycle = cycle_at(*this, time);
    const double in_cycle = time - cycle * period_of(keys);
    const double value =
        value_within(keys, runs_backwards(*this, cycle) ? first.time + last.time - in_cycle : in_cycle);
    const bool accumulates = (cycle < 0 ? before : after).mode == Mode::accumulate;
    return accumulates ? value + cycle * (last.value - first.value) : value;
}

bool Curve::is_constant() const {
    for (std::size_t index = 1; index < keys.size(); ++index) {
        const CurveKey& from = keys[index - 1];
        const bool bulges =
            from.interpolation == Interpolation::cubic && (from.right.slope != 0 || keys[index].left.slope != 0);
        if (bulges || keys[index].value != from.value)
            return false;
    }
    return true;
}

double Curve::max_breaks(double start, double stop) const {
    return (cycle_at(*this, stop) - cycle_at(*this, start) + 1) * static_cast<double>(keys.size());
}

void Curve::add_breaks(double start, double stop, std::vector<Break>& breaks) const {
    const double first_cycle = cycle_at(*this, start);
    const auto cycle_count = static_cast<std::int64_t>(cycle_at(*this, stop) - first_cycle) + 1;
    const bool ends_differ = keys.front().value != keys.back().value;
    for (std::int64_t count = 0; count < cycle_count; ++count) {
        const double cycle = first_cycle + static_cast<double>(count);
        const bool restarts = cycle != 0 && ends_differ && (cycle < 0 ? before : after).mode == Mode::repeat;
        for (std::size_t index = 0; index < keys.size(); ++index) {
            Break found = break_at(keys, index);
            if (runs_backwards(*this, cycle))
                found = {keys.front().time + keys.back().time - found.time, found.jumps_after, found.jumps_before};
            found.time += cycle * period_of(keys);
            // Rounding decides which side of a repeated key's time its jump is on.
            const bool is_end = index == 0 || index + 1 == keys.size();
            if (cycle != 0 && ((restarts && is_end) || found.jumps_before || found.jumps_after))
                found.jumps_before = found.jumps_after = true;
            if (found.time >= start && found.time <= stop)
                breaks.push_back(found);
        }
    }
}

} // namespace meshc::fbx
