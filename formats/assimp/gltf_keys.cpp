#include "formats/assimp/gltf_keys.h"

namespace meshc::assimp {
namespace {

/// The fraction of the way to the next key for which a step holds its value.
constexpr float step_hold_fraction = 0.999F;

constexpr int samples_per_spline_span = 16;

/// A spline's key has three parts of equal size, in this order.
struct SplineKey {
    const float* in_tangent;
    const float* value;
    const float* out_tangent;
};

constexpr std::size_t parts_per_spline_key = 3;

/// How many floats of the output belong to each key.
std::size_t floats_per_key(const SamplerKeys& keys) {
    if (keys.times.values.empty())
        return 0;
    return keys.values.values.size() / keys.times.values.size();
}

SplineKey spline_key(const SamplerKeys& spline, std::size_t key) {
    const std::size_t stride = floats_per_key(spline);
    const std::size_t part_size = stride / parts_per_spline_key;
    const float* const first = &spline.values.values[key * stride];
    return {.in_tangent = first, .value = first + part_size, .out_tangent = first + 2 * part_size};
}

/// One component of the cubic Hermite curve between two keys that are `span` seconds apart, at `t` from 0 to 1.
float hermite(const SplineKey& from, const SplineKey& to, std::size_t component, float span, float t) {
    const float s = 1 - t;
    const float from_term = (1 + 2 * t) * from.value[component] + t * span * from.out_tangent[component];
    const float to_term = (1 + 2 * s) * to.value[component] - s * span * to.in_tangent[component];
    return s * s * from_term + t * t * to_term;
}

} // namespace

SamplerKeys linear_keys_from_steps(const SamplerKeys& steps) {
    SamplerKeys linear{.times = {}, .values = {.width = steps.values.width}};
    const std::size_t value_size = floats_per_key(steps);
    if (value_size == 0)
        return linear;

    const std::vector<float>& times = steps.times.values;
    for (std::size_t key = 0; key < times.size(); ++key) {
        const std::span<const float> value(&steps.values.values[key * value_size], value_size);
        linear.times.values.push_back(times[key]);
        append(linear.values.values, value);
        if (key + 1 < times.size()) {
            const float span = times[key + 1] - times[key];
            linear.times.values.push_back(times[key] + step_hold_fraction * span);
            append(linear.values.values, value);
        }
    }
    return linear;
}

SamplerKeys linear_keys_from_spline(const SamplerKeys& spline) {
    SamplerKeys linear{.times = {}, .values = {.width = spline.values.width}};
    const std::size_t value_size = floats_per_key(spline) / parts_per_spline_key;
    if (value_size == 0)
        return linear;

    const std::vector<float>& times = spline.times.values;
    const auto add_sample = [&](std::size_t key, std::size_t next_key, float span, float t) {
        const SplineKey from = spline_key(spline, key);
        const SplineKey to = spline_key(spline, next_key);
        linear.times.values.push_back(times[key] + t * span);
        for (std::size_t component = 0; component < value_size; ++component)
            linear.values.values.push_back(hermite(from, to, component, span, t));
    };
    const std::size_t last_key = times.size() - 1;
    for (std::size_t key = 0; key < last_key; ++key) {
        const float span = times[key + 1] - times[key];
        for (int sample = 0; sample < samples_per_spline_span; ++sample)
            add_sample(key, key + 1, span, static_cast<float>(sample) / samples_per_spline_span);
    }
    add_sample(last_key, last_key, 0, 0);
    return linear;
}

} // namespace meshc::assimp
