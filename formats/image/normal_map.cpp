#include "formats/image/normal_map.h"

#include "formats/image/packed_texel.h"
#include "formats/image/row_tasks.h"

#include <algorithm>
#include <cmath>

namespace meshc {
namespace {

/// The byte that stands for 0, and the length of a unit vector in bytes.
constexpr float normal_origin = 127.5F;

/// In bytes, from -127.5 to 127.5.
float normal_component(PackedTexel texel, unsigned channel) {
    return static_cast<float>(static_cast<int>(texel_channel(texel, channel))) - normal_origin;
}

/// The nearest byte.
unsigned normal_byte(float component) {
    constexpr float origin_and_rounding = normal_origin + 0.5F;
    return static_cast<unsigned>(static_cast<int>(component + origin_and_rounding));
}

/// It has no branch, so that a loop of it is vectorised.
PackedTexel scaled_unit_normal(PackedTexel texel, float scale) {
    constexpr float min_length = 2; // In bytes. The direction of a shorter vector is mostly rounding.
    constexpr PackedTexel straight_up = pack_texel(128, 128, 255, 0);
    const float x = normal_component(texel, 0) * scale;
    const float y = normal_component(texel, 1) * scale;
    const float z = normal_component(texel, 2);
    const float length = std::sqrt(x * x + y * y + z * z); // Z is at least 0.5 from 0.
    const float factor = normal_origin / length;
    const PackedTexel unit = pack_texel(normal_byte(x * factor), normal_byte(y * factor), normal_byte(z * factor), 0);
    const PackedTexel short_mask = length < min_length ? packed_color_mask : 0;
    return (unit & ~short_mask) | (straight_up & short_mask) | (texel & packed_alpha_mask);
}

void scale_normals(float scale, Image& image) {
    parallel_rows(image.height, image.width, [scale, &image](Index begin, Index end) {
        const float row_scale = scale; // A local cannot be aliased by the texels, so the loop is vectorised.
        for (Texel& texel : std::span(&image.at(0, begin), std::size_t{end - begin} * image.width))
            store_texel(scaled_unit_normal(load_texel(texel), row_scale), texel);
    });
}

/// Clear, or black, white or another grey, as bakers leave the space between UV islands.
bool is_normal_map_background(const Texel& texel) {
    constexpr int max_tint = 12;
    const auto [low, high] = std::minmax({texel[0], texel[1], texel[2]});
    return texel[3] == 0 || high - low <= max_tint;
}

/// What a sample of an image's texels would be as vectors.
struct NormalSurvey {
    Index samples = 0;
    Index foreground = 0;
    Index plausible = 0; ///< Of the foreground: near unit length, and not pointing into the surface.
    float x_sum = 0;     ///< Of the plausible vectors, in units.
    float y_sum = 0;
    float z_sum = 0;
    std::array<Index, 16> greys{}; ///< A histogram of the background's brightness, where that is not clear.

    void add(const Texel& texel) {
        // Wide enough for JPEG, for filtering that did not renormalise, and for maps that store Z from 0 to 1.
        constexpr float min_length = 0.75F;
        constexpr float max_length = 1.2F;
        constexpr float min_z = -0.05F;
        ++samples;
        if (is_normal_map_background(texel)) {
            if (texel[3] != 0)
                ++greys[texel[1] * greys.size() / 256];
            return;
        }
        ++foreground;
        const float x = normal_component(load_texel(texel), 0) / normal_origin;
        const float y = normal_component(load_texel(texel), 1) / normal_origin;
        const float z = normal_component(load_texel(texel), 2) / normal_origin;
        const float length = std::sqrt(x * x + y * y + z * z);
        if (length < min_length || length > max_length || z < min_z)
            return;
        ++plausible;
        x_sum += x;
        y_sum += y;
        z_sum += z;
    }

    /// The grey texels that are not of the commonest shade, or one beside it. A background has few of them.
    Index stray_greys() const {
        Index total = greys[0];
        Index commonest = 0;
        for (std::size_t shade = 1; shade < greys.size(); ++shade) {
            total += greys[shade];
            commonest = std::max(commonest, greys[shade - 1] + greys[shade]);
        }
        return total - commonest;
    }
};

NormalSurvey survey_normals(const Image& image, bool ignores_alpha) {
    constexpr std::size_t max_samples = 4096;
    // A prime above any texel count: its multiples visit no texel twice, and do not follow a pattern's period.
    constexpr std::uint64_t stride = 2'654'435'761;
    NormalSurvey survey;
    for (std::uint64_t sample = 0; sample < std::min(image.texels.size(), max_samples); ++sample) {
        Texel texel = image.texels[static_cast<std::size_t>(sample * stride % image.texels.size())];
        if (ignores_alpha)
            texel[3] = 255;
        survey.add(texel);
    }
    return survey;
}

bool is_survey_of_normals(const NormalSurvey& survey) {
    constexpr float min_foreground_share = 0.02F;
    constexpr float min_plausible_share = 0.8F;
    constexpr float max_mean_slope = 0.25F;
    const auto plausible = static_cast<float>(survey.plausible);
    if (plausible <= min_foreground_share * static_cast<float>(survey.samples))
        return false;
    if (plausible < min_plausible_share * static_cast<float>(survey.foreground + survey.stray_greys()))
        return false;
    return std::max(std::abs(survey.x_sum), std::abs(survey.y_sum)) < max_mean_slope * survey.z_sum;
}

} // namespace

void adjust_normals(bool flips_green, float scale, Image& image) {
    if (flips_green) {
        constexpr PackedTexel green_bits = pack_texel(0, 255, 0, 0);
        for (Texel& texel : image.texels)
            store_texel(load_texel(texel) ^ green_bits, texel);
    }
    constexpr float max_scale = 1e6F; // A larger one gives the same bytes, until its square overflows.
    if (scale != 1 && !std::isnan(scale))
        scale_normals(std::clamp(scale, -max_scale, max_scale), image);
}

void renormalize(Image& image) {
    scale_normals(1, image);
}

Texel complete_normal(std::uint8_t x_level, std::uint8_t y_level) {
    const int x = 2 * x_level - 255;
    const int y = 2 * y_level - 255;
    const auto z = static_cast<int>(std::sqrt(static_cast<double>(std::max(255 * 255 - x * x - y * y, 0))));
    return {x_level, y_level, static_cast<std::uint8_t>((z + 256) / 2), 255};
}

bool has_x_in_alpha(const Image& image) {
    const auto has_constant_red = [](const Texel& texel) { return texel[0] == 0 || texel[0] == 255; };
    const auto has_alpha = [](const Texel& texel) { return texel[3] < 255; };
    return std::all_of(image.texels.begin(), image.texels.end(), has_constant_red) &&
           std::any_of(image.texels.begin(), image.texels.end(), has_alpha);
}

void take_x_from_alpha(Image& image) {
    for (Texel& texel : image.texels)
        texel = complete_normal(texel[3], texel[1]);
}

bool looks_like_normal_map(const Image& image) {
    // Alpha may mark the background, but it may also hold something else, such as a gloss of 0 everywhere.
    return is_survey_of_normals(survey_normals(image, false)) || is_survey_of_normals(survey_normals(image, true));
}

} // namespace meshc
