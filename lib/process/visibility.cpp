#include "lib/process/visibility.h"

#include "formats/support/system/parallel.h"
#include "lib/process/barycentric.h"

namespace meshc {
namespace {

/// A surface with more is seen from fewer views.
constexpr std::size_t max_triangles_for_all_views = 200'000;

} // namespace

Visibility::Visibility(const WedgeSurface& surface)
    : surface_(surface), is_instanced_(surface.points.size()), point_exposures_(surface.points.size()) {
    Occluders occluders;
    occluders.corner_points.reserve(surface.corner_wedges.size());
    for (Index triangle = 0; triangle < surface.triangle_styles.size(); ++triangle) {
        const TriangleStyle& style = surface.triangle_styles[triangle];
        for (Index corner = 3 * triangle; corner < 3 * triangle + 3; ++corner) {
            const Index point = surface.wedge_points[surface.corner_wedges[corner]];
            if (style.uses > 1)
                is_instanced_[point] = true;
            if (style.hides)
                occluders.corner_points.push_back(point);
        }
        if (style.hides)
            occluders.is_two_sided.push_back(style.is_two_sided);
    }

    const Index rest_view_count = surface.triangle_styles.size() > max_triangles_for_all_views ? few_views : all_views;
    const Index rest_view_side = view_side_for(surface.triangle_styles.size());
    const Index pose_view_side = rest_view_side / 2;
    const ViewFrame rest_frame = frame_around(surface.points, occluders, rest_view_side);
    views_.emplace_back(surface.points, occluders, rest_frame, rest_view_count);
    for (const Array<Vec3>& posed : surface.poses)
        views_.emplace_back(posed, occluders, frame_around(posed, occluders, pose_view_side), few_views);

    parallel_for(point_exposures_.size(), [&](Index point) {
        point_exposures_[point] = exposure(std::array{point, point, point}, {1, 0, 0});
    });
}

float Visibility::exposure(std::span<const Index, 3> corner_points, Vec3 weights) const {
    float largest = 0;
    for (Index pose = 0; pose < pose_count() && largest < 1; ++pose) {
        const Vec3 position = place_on_triangle(points(pose), corner_points, weights);
        largest = std::max(largest, exposure(pose, corner_points[0], position));
    }
    return largest;
}

} // namespace meshc
