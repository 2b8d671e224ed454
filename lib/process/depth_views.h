// Depth maps of a surface, as seen from afar in directions all round it.
#pragma once

#include "formats/scene/geometry.h"
#include "formats/support/array.h"

namespace meshc {

/// The first 12 views are evenly spread, and so are all 32.
inline constexpr Index few_views = 12;
inline constexpr Index all_views = 32;

/// The pixels a side at which maps tell most gaps that show from those that do not.
inline constexpr Index fine_view_side = 256;

/// That, or fewer for a surface of so few triangles that clearing the maps would be most of the work on it.
Index view_side_for(std::size_t triangle_count);

/// The unit vector towards the viewer.
Vec3 view_direction(Index view);

/// The triangles that `DepthViews` draws.
struct Occluders {
    Array<Index> corner_points;
    std::vector<bool> is_two_sided; ///< Of each triangle.
};

/// The pixels on which depth maps are drawn: a square round a sphere.
struct ViewFrame {
    Vec3 center{0};
    float diameter = 1;
    Index side = 0; ///< In pixels.
};

/// A frame that holds all the points. It has `max_side` pixels a side, or fewer if the triangles overlap so much that
/// drawing them would take more than a fixed time for each.
ViewFrame frame_around(std::span<const Vec3> points, const Occluders& occluders, Index max_side);

class DepthViews {
public:
    DepthViews(std::span<const Vec3> points, const Occluders& occluders, const ViewFrame& frame, Index view_count);

    Index view_count() const { return count_of(maps_); }

    /// Whether a place shows in a view. One that is within about a pixel of showing does.
    bool sees(Index view, Vec3 position) const;

    /// How openly a place lies: from 0 if no view sees it, to 1 if about one in sixteen do.
    float exposure(Vec3 position) const;

    /// Whether a place is clearly in front of everything that was drawn, or outside its outline.
    bool stands_out(Index view, Vec3 position) const;

    /// Whether a place is on something narrow, with nothing close behind it on either side.
    bool stands_alone(Index view, Vec3 position) const;

    /// In all the views together.
    std::size_t covered_pixel_count() const;

private:
    /// X and Y in pixels, whose centres are at whole numbers, and a height in pixels that grows towards the viewer.
    Vec3 project(Index view, Vec3 position) const;
    void draw(Index view, std::span<const Vec3> points, const Occluders& occluders);
    /// The heights of the four pixels round a projected place.
    Vec4 heights_around(Index view, Vec3 projected) const;

    ViewFrame frame_;
    float pixels_per_unit_;
    std::vector<Array<float>> maps_;
};

/// In the first `few_views` views together.
std::size_t count_covered_pixels(std::span<const Vec3> points, const Occluders& triangles, const ViewFrame& frame);

} // namespace meshc
