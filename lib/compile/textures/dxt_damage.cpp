// An error shows if it is large, and its texel is large on screen. Where a texel is about a pixel, its error is lost
// in the texture's own detail. Where one texel colours a whole face, even a small error is plain.
#include "lib/compile/textures/dxt_damage.h"

#include "formats/support/system/parallel.h"

#include <algorithm>
#include <cmath>

namespace meshc {
namespace {

constexpr unsigned error_step = 4;
constexpr unsigned max_error_steps = 15;

/// The model is judged with its diagonal this many pixels long.
constexpr float pixels_per_diagonal = 1024;

// The error that a texel may have, in 255ths, is this budget divided by its side in pixels, within these bounds.
constexpr float error_budget = 128;
constexpr float min_tolerance = 8;
constexpr float max_tolerance = 32;
/// About two degrees. Lighting magnifies a normal's error, and shows it as blocks at any size.
constexpr float normal_tolerance = 4;

/// Of the surface. A texel past its tolerance counts by the square of how many times past it is, up to a limit.
constexpr float max_damaged_fraction = 0.02F;
constexpr float max_excess = 4;

std::uint8_t absolute_difference(std::uint8_t a, std::uint8_t b) {
    return static_cast<std::uint8_t>(std::max(a, b) - std::min(a, b));
}

/// `min_weight` is 255 where alpha does not hide the colour, and otherwise 0.
std::uint8_t error_steps(const Texel& original, const Texel& stored, std::uint8_t min_weight) {
    const std::uint8_t red = absolute_difference(original[0], stored[0]);
    const std::uint8_t green = absolute_difference(original[1], stored[1]);
    const std::uint8_t blue = absolute_difference(original[2], stored[2]);
    const std::uint8_t weight = std::max(original[3], min_weight);
    const auto color = static_cast<std::uint8_t>(std::max(red, std::max(green, blue)) * (weight + 1) >> 8);
    const std::uint8_t worst = std::max(color, absolute_difference(original[3], stored[3]));
    const std::uint8_t limited = std::min<std::uint8_t>(worst, max_error_steps * error_step);
    return static_cast<std::uint8_t>((limited + error_step - 1) / error_step);
}

float error_under(const SurfaceSample& sample, const ErrorMap& errors) {
    const std::size_t texel = sample.texel_index(errors.width, errors.height);
    const unsigned pair = errors.nibbles[texel / 2];
    const unsigned steps = texel % 2 == 0 ? pair % 16 : pair / 16;
    return static_cast<float>(steps * error_step);
}

float color_tolerance(const SurfaceSample& sample, const ErrorMap& errors) {
    const float texels_per_diagonal = sample.texels_per_diagonal(errors.width, errors.height);
    return std::clamp(error_budget * texels_per_diagonal / pixels_per_diagonal, min_tolerance, max_tolerance);
}

} // namespace

ErrorMap map_errors(const Image& original, const Image& stored, TexelKind kind) {
    MESHC_ASSERT(original.width == stored.width && original.height == stored.height && original.width % 2 == 0);
    ErrorMap errors{.width = original.width, .height = original.height, .nibbles = Bytes(original.texels.size() / 2)};
    const std::uint8_t min_weight = kind == TexelKind::color ? 0 : 255;
    parallel_ranges(errors.nibbles.size(), [&](Index begin, Index end) {
        // Local pointers and two plain loops let the compiler use vector instructions.
        const Texel* const before = &original.texels[std::size_t{2} * begin];
        const Texel* const after = &stored.texels[std::size_t{2} * begin];
        unsigned char* const pairs = &errors.nibbles[begin];
        const std::size_t pair_count = end - begin;
        std::array<std::uint8_t, 2 * items_per_task> steps;
        for (std::size_t texel = 0; texel < 2 * pair_count; ++texel)
            steps[texel] = error_steps(before[texel], after[texel], min_weight);
        for (std::size_t pair = 0; pair < pair_count; ++pair)
            pairs[pair] = static_cast<unsigned char>(steps[2 * pair] + 16 * steps[2 * pair + 1]);
    });
    return errors;
}

bool shows_damage(const ErrorMap& errors, std::span<const SurfaceSample> samples, TexelKind kind,
                  bool is_point_filtered) {
    MESHC_ASSERT(!errors.empty());
    float damage = 0;
    for (const SurfaceSample& sample : samples) {
        float tolerance = is_point_filtered ? min_tolerance : color_tolerance(sample, errors);
        if (kind == TexelKind::normal)
            tolerance = normal_tolerance;
        const float excess = std::min(error_under(sample, errors) / tolerance, max_excess);
        if (excess > 1)
            damage += excess * excess;
    }
    return damage > max_damaged_fraction * static_cast<float>(samples.size());
}

} // namespace meshc
