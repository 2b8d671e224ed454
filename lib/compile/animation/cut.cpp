#include "lib/compile/animation/cut.h"

#include "formats/scene/trs.h"

#include <algorithm>

namespace meshc {
namespace {

using KeySpan = std::span<const pack::Key>;

/// The keys that count as being at this time. If there are none, the span still marks the place.
KeySpan keys_near(KeySpan keys, double time) {
    const double rounding = time_rounding_at(time);
    const auto is_before = [&](const pack::Key& key) { return key.time < time - rounding; };
    const auto is_not_after = [&](const pack::Key& key) { return key.time <= time + rounding; };
    return {std::partition_point(keys.begin(), keys.end(), is_before),
            std::partition_point(keys.begin(), keys.end(), is_not_after)};
}

pack::Float4 value_at_cut(const Track& track, KeySpan near, double time) {
    return near.empty() ? sample_keys(track.keys, track.property, static_cast<float>(time)) : near.back().value;
}

std::vector<pack::Key> cut_track(const Track& track, double first, double last, float duration) {
    const KeySpan at_first = keys_near(track.keys, first);
    const KeySpan at_last = keys_near(track.keys, last);
    std::vector<pack::Key> keys{{0, value_at_cut(track, at_first, first)}};
    if (duration == 0)
        return keys;

    // Of a step at the end, the first key stays too: without it the step would become a ramp.
    const pack::Key* const inner_end = at_last.data() + (at_last.size() > 1 ? 1 : 0);
    const float latest_inner_time = std::nextafter(duration, 0.0F);
    for (const pack::Key* key = at_first.data() + at_first.size(); key < inner_end; ++key) {
        const float time = std::min(static_cast<float>(key->time - first), latest_inner_time);
        if (time > keys.back().time) {
            keys.push_back({time, key->value});
            continue;
        }
        // Rounding has merged the keys of a step.
        const float next_time = std::nextafter(keys.back().time, duration);
        if (next_time < duration)
            keys.push_back({next_time, key->value});
    }
    keys.push_back({duration, value_at_cut(track, at_last, last)});
    return keys;
}

} // namespace

double time_rounding_at(double seconds) {
    constexpr double decimal_rounding = 1e-4;
    constexpr double float_rounding = 2 * std::numeric_limits<float>::epsilon();
    return decimal_rounding + float_rounding * std::abs(seconds);
}

Clip cut_clip(const Clip& clip, double first, double last) {
    MESHC_ASSERT(first <= last);
    Clip cut{.name = clip.name,
             .duration = static_cast<float>(last - first),
             .start = clip.start + first,
             .frames_per_second = clip.frames_per_second,
             .is_sampled = clip.is_sampled};
    for (const Track& track : clip.tracks)
        cut.tracks.push_back({track.property, track.target, cut_track(track, first, last, cut.duration)});
    return cut;
}

} // namespace meshc
