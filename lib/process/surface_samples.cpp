#include "lib/process/surface_samples.h"

#include "formats/support/system/parallel.h"
#include "lib/process/barycentric.h"

#include <algorithm>

namespace meshc {
namespace {

// Each triangle gets an equal part of this many pixels, within the limits, and the large ones share as many again.
constexpr Index pixel_budget = 10'000;
constexpr Index min_pixels_per_triangle = 1;
constexpr Index max_pixels_per_triangle = 4;

// A triangle with more than twice this many is thinned to this many.
constexpr Index thinned_pixel_count = 8;
constexpr Index thinned_anchor_count = 4;

/// An edge whose squared length is this many times the mean area of a triangle has an anchor at its middle.
constexpr float long_edge_factor = 4;

/// The weight of a hidden pixel, beside 1 for one that shows from every side. It keeps hidden parts in some shape.
constexpr float hidden_pixel_weight = 0.01F;

// A normal is noticed to change at 20 degrees, and on a flat face at 12. These are 1 / (1 - cosine).
constexpr float curved_normal_sensitivity = 16.6F;
constexpr float flat_normal_sensitivity = 45.8F;

/// A number from 0 to 1. Successive ones are evenly spread, whatever the first: each is the last plus an irrational
/// step, modulo 1. `step` is that fraction of 2^32.
float spread_number(Index index, std::uint32_t step) {
    constexpr int dropped_bits = 8; // Floats hold the other 24 exactly.
    return static_cast<float>((index * step) >> dropped_bits) / (1U << (32 - dropped_bits));
}

// The reciprocals of the plastic number and of its square, which spread pairs evenly, and of the golden ratio.
constexpr std::uint32_t first_place_step = 0xC13FA9A9;
constexpr std::uint32_t second_place_step = 0x91E10DA5;
constexpr std::uint32_t view_step = 0x9E3779B9;

/// Barycentric weights.
Vec3 spread_place(Index index) {
    Vec2 place(spread_number(index, first_place_step), spread_number(index, second_place_step));
    if (place.x + place.y > 1)
        place = 1.0F - place;
    return {1 - place.x - place.y, place.x, place.y};
}

/// The views of one place on a surface.
struct Sight {
    std::array<float, all_views> cosines{}; ///< 0 for a view that does not see it.
    float sum = 0;
    float share = 0; ///< It is 1 for a one-sided triangle that nothing hides, and 2 for a two-sided one.

    /// Picks a view in proportion to the size of the place in it. `number` is from 0 to 1.
    Index pick_view(float number) const {
        Index last_seen = 0;
        float remaining = number * sum;
        for (Index view = 0; view < all_views && remaining >= 0; ++view) {
            if (cosines[view] > 0)
                last_seen = view;
            remaining -= cosines[view];
        }
        return last_seen;
    }
};

/// Makes the samples of one triangle.
struct TriangleSampler {
    const WedgeSurface& surface;
    const Visibility& visibility;
    const TriangleStyle& style;
    std::span<const Index, 3> points;
    std::span<const Index, 3> wedges;

    Vec3 normal_in(Index pose) const {
        const Array<Vec3>& posed = visibility.points(pose);
        return triangle_normal(posed[points[0]], posed[points[1]], posed[points[2]]);
    }

    float normal_sensitivity() const {
        constexpr float min_flat_cosine = 0.9995F;
        const Vec3 face_normal = normal_in(0);
        bool is_flat = true;
        for (const Index wedge : wedges) {
            const Vec3 normal = wedge_normal(surface.wedge_values[wedge]);
            if (normal == Vec3(0))
                return 0; // The layout has no normals.
            is_flat = is_flat && glm::dot(normal, face_normal) > min_flat_cosine;
        }
        return is_flat ? flat_normal_sensitivity : curved_normal_sensitivity;
    }

    Sight sight_of(Index pose, Vec3 weights) const {
        const Vec3 position = place_on_triangle(visibility.points(pose), points, weights);
        const Vec3 normal = normal_in(pose);
        const Index view_count = visibility.views(pose).view_count();
        Sight sight;
        for (Index view = 0; view < view_count; ++view) {
            const float signed_cosine = glm::dot(normal, view_direction(view));
            const float cosine = style.is_two_sided ? std::abs(signed_cosine) : signed_cosine;
            if (cosine > 0 && visibility.sees(pose, view, points[0], position)) {
                sight.cosines[view] = cosine;
                sight.sum += cosine;
            }
        }
        sight.share = 4 * sight.sum / static_cast<float>(view_count); // The mean over a sphere is a quarter.
        return sight;
    }

    /// `number` tells the sample from all others.
    PixelSample make_pixel(Index number, float area) const {
        constexpr float open_share = 0.8F; // No pose could add much to this.
        const Vec3 weights = spread_place(number);
        const Sight sight = sight_of(0, weights);
        float share = sight.share;
        for (Index pose = 1; pose < visibility.pose_count() && share < open_share; ++pose)
            share = std::max(share, sight_of(pose, weights).share);

        const Vec3 position = place_on_triangle(surface.points, points, weights);
        Vec3 direction = normal_in(0);
        bool stands_alone = false;
        if (sight.sum > 0) {
            const Index view = sight.pick_view(spread_number(number, view_step));
            direction = view_direction(view);
            stands_alone = visibility.views(0).stands_alone(view, position);
        }
        const Array<WedgeValues>& all = surface.wedge_values;
        WedgeValues values = interpolate_values(all[wedges[0]], all[wedges[1]], all[wedges[2]], weights);
        set_wedge_normal(values, unit_or_zero(wedge_normal(values)));
        return {.position = position,
                .direction = direction,
                .values = values,
                .material = style.material,
                .weight = area * (share + hidden_pixel_weight),
                .normal_sensitivity = normal_sensitivity(),
                .error = 0,
                .blend = style.blend,
                .stands_alone = stands_alone};
    }

    Anchor make_anchor(Vec3 weights) const {
        return {.position = place_on_triangle(surface.points, points, weights),
                .points = {points[0], points[1], points[2]},
                .weights = weights,
                .exposure = visibility.exposure(points, weights),
                .squared_distance = 0};
    }

    /// Its corners become anchors only when they go.
    TriangleSamples make_samples(Index first_number, Index pixel_count, float area, float squared_long_edge) const {
        TriangleSamples samples;
        for (Index index = 0; index < pixel_count; ++index) {
            samples.pixels.push_back(make_pixel(first_number + index, area / static_cast<float>(pixel_count)));
            if (index % 2 == 1)
                samples.anchors.push_back(make_anchor(spread_place(first_number + index)));
        }
        for (int start = 0; start < 3; ++start) {
            const int end = (start + 1) % 3;
            const bool is_this_sides = points[start] < points[end]; // The next triangle has the edge the other way.
            if (!is_this_sides ||
                squared_length(surface.points[points[end]] - surface.points[points[start]]) < squared_long_edge)
                continue;
            Vec3 middle(0);
            middle[start] = 0.5F;
            middle[end] = 0.5F;
            samples.anchors.push_back(make_anchor(middle));
        }
        return samples;
    }
};

} // namespace

std::vector<TriangleSamples> sample_triangles(const WedgeSurface& surface, const Visibility& visibility,
                                              std::span<const Index> triangles, std::span<const Index> corner_points,
                                              std::span<const Index> corner_wedges) {
    const Index triangle_count = count_of(triangles);
    MESHC_ASSERT(triangle_count > 0);
    Array<float> areas(triangle_count);
    double total_area = 0;
    for (Index triangle = 0; triangle < triangle_count; ++triangle) {
        const auto corner = [&](Index side) { return surface.points[corner_points[3 * triangle + side]]; };
        areas[triangle] = static_cast<float>(glm::length(area_vector(corner(0), corner(1), corner(2))) / 2);
        total_area += areas[triangle];
    }
    const double mean_area = total_area / triangle_count;

    const Index equal_part =
        std::clamp(pixel_budget / triangle_count, min_pixels_per_triangle, max_pixels_per_triangle);
    Array<Index> first_numbers(triangle_count + 1, 1);
    for (Index triangle = 0; triangle < triangle_count; ++triangle) {
        const double count = areas[triangle] > 0 ? equal_part * (1 + areas[triangle] / mean_area) : 0;
        const auto rounded = static_cast<Index>(std::min(count + 0.5, 2.0 * thinned_pixel_count));
        first_numbers[triangle + 1] = first_numbers[triangle] + rounded;
    }

    std::vector<TriangleSamples> samples(triangle_count);
    const auto squared_long_edge = static_cast<float>(long_edge_factor * mean_area);
    parallel_for(triangle_count, [&](Index triangle) {
        const TriangleSampler sampler{.surface = surface,
                                      .visibility = visibility,
                                      .style = surface.triangle_styles[triangles[triangle]],
                                      .points = corner_points.subspan(3 * triangle).first<3>(),
                                      .wedges = corner_wedges.subspan(3 * triangle).first<3>()};
        const Index first = first_numbers[triangle];
        const Index count = first_numbers[triangle + 1] - first;
        samples[triangle] = sampler.make_samples(first, count, areas[triangle], squared_long_edge);
    });
    return samples;
}

Anchor anchor_at_point(const Visibility& visibility, Index point) {
    return {.position = visibility.points(0)[point],
            .points = {point, point, point},
            .weights = {1, 0, 0},
            .exposure = visibility.point_exposures()[point],
            .squared_distance = 0};
}

// This is systematic resampling: the pixels are laid end to end by weight, and those under evenly spaced marks stay.
void thin_pixels(std::vector<PixelSample>& pixels) {
    if (pixels.size() <= 2 * thinned_pixel_count)
        return;
    float total = 0;
    for (const PixelSample& pixel : pixels)
        total += pixel.weight;
    const float spacing = total / thinned_pixel_count;
    float to_next_mark = spacing / 2;
    for (PixelSample& pixel : pixels) {
        to_next_mark -= pixel.weight;
        pixel.weight = 0;
        while (to_next_mark < 0 && spacing > 0) {
            pixel.weight += spacing;
            to_next_mark += spacing;
        }
    }
    std::erase_if(pixels, [](const PixelSample& pixel) { return pixel.weight == 0; });
}

// It keeps the farthest from the triangle, and then each time the one that is farthest from those kept.
void thin_anchors(std::vector<Anchor>& anchors) {
    if (anchors.size() <= 2 * thinned_anchor_count)
        return;
    constexpr float hidden_priority = 0.1F;
    const auto priority_of = [](const Anchor& anchor, float squared_gap) {
        return squared_gap * (hidden_priority + anchor.exposure);
    };
    std::vector<float> priorities;
    priorities.reserve(anchors.size());
    for (const Anchor& anchor : anchors)
        priorities.push_back(priority_of(anchor, anchor.squared_distance));

    std::vector<Anchor> kept;
    while (kept.size() < thinned_anchor_count) {
        kept.push_back(anchors[std::max_element(priorities.begin(), priorities.end()) - priorities.begin()]);
        for (std::size_t index = 0; index < anchors.size(); ++index) {
            const float priority =
                priority_of(anchors[index], squared_length(anchors[index].position - kept.back().position));
            priorities[index] = kept.size() == 1 ? priority : std::min(priorities[index], priority);
        }
    }
    anchors = std::move(kept);
}

} // namespace meshc
