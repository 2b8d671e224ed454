// Samples of the original surface, by which the simplifier judges each collapse. Each belongs to one of the remaining
// triangles, and passes to another when that one changes.
#pragma once

#include "lib/process/visibility.h"

namespace meshc {

/// One pixel of a picture of the original surface. It belongs to the triangle that the pixel shows now.
struct PixelSample {
    Vec3 position;
    Vec3 direction; ///< Towards the viewer.
    WedgeValues values;
    Index material;
    float weight;             ///< The area of surface that it stands for, times the share of that which shows.
    float normal_sensitivity; ///< Multiplies 1 minus the cosine of a change in its normal.
    float error;              ///< Its `pixel_error` now.
    std::uint8_t blend;       ///< As in `TriangleStyle`.
    bool stands_alone;        ///< It is on something narrow, such as a pole, with nothing close behind.
};

/// A place on the original surface that a level must stay near. It belongs to a triangle near it.
struct Anchor {
    Vec3 position;
    std::array<Index, 3> points; ///< With the barycentric weights, they give its place in a pose.
    Vec3 weights;
    float exposure;         ///< See `Visibility`.
    float squared_distance; ///< To its triangle, in the pose where that is largest.
};

struct TriangleSamples {
    std::vector<PixelSample> pixels;
    std::vector<Anchor> anchors;
};

/// Spreads samples over triangles of a surface. The arguments are as in `Simplification`.
std::vector<TriangleSamples> sample_triangles(const WedgeSurface& surface, const Visibility& visibility,
                                              std::span<const Index> triangles, std::span<const Index> corner_points,
                                              std::span<const Index> corner_wedges);

/// The anchor of a point that is about to go, or has gone. Its distance is 0.
Anchor anchor_at_point(const Visibility& visibility, Index point);

// Once a triangle has gathered many samples, these replace them with fewer that stand for them all. So the time for a
// collapse does not grow as the surface gets coarser.
void thin_pixels(std::vector<PixelSample>& pixels);
void thin_anchors(std::vector<Anchor>& anchors);

/// How surely a viewer would notice that the pixel now shows these values, from 0 to 1. `other_changes` is the sum of
/// the squares of any more changes, each over the size at which it is noticed.
inline float pixel_error(const PixelSample& pixel, const WedgeValues& values, float other_changes) {
    constexpr float noticed_value_change = 0.02F * uv_value_scale;
    constexpr float epsilon = 1e-12F; // Avoids dividing by 0.
    const Vec3 normal = wedge_normal(values);
    const float cosine = glm::dot(normal, wedge_normal(pixel.values)) / std::sqrt(squared_length(normal) + epsilon);
    float value_changes = 0;
    for (std::size_t index = first_uv_value; index < values.size(); ++index)
        value_changes += (values[index] - pixel.values[index]) * (values[index] - pixel.values[index]);

    const float changes = other_changes + (1 - cosine) * pixel.normal_sensitivity +
                          value_changes * (1 / (noticed_value_change * noticed_value_change));
    return 1 - 1 / (1 + changes * changes);
}

} // namespace meshc
