#include "lib/process/depth_views.h"

#include "formats/support/system/parallel.h"

#include <algorithm>
#include <array>

namespace meshc {
namespace {

constexpr float background_height = std::numeric_limits<float>::lowest();

/// In pixels. It covers the slope of a surface between the centres of pixels.
constexpr float height_tolerance = 1;

/// A place that this share of the views see is fully exposed.
constexpr float exposing_share = 0.06F;

// A view may fill this many pixels and rows: a fixed number, and some more for each triangle.
constexpr double base_drawing_work = 250'000;
constexpr double drawing_work_per_triangle = 16;
constexpr Index min_view_side = 16;

/// Its rows are a view's right, up and towards the viewer.
using ViewAxes = std::array<Vec3, 3>;

/// The views look from the corners of an icosahedron, and then from those of its dual. They are tilted, so that none
/// sees a model's upright or level faces edge-on.
std::array<ViewAxes, all_views> make_view_axes() {
    constexpr float golden = 1.618034F;
    std::vector<Vec3> directions;
    for (const Vec2 lengths : {Vec2(1, golden), Vec2(golden, 1 / golden)}) {
        for (const Vec2 signs : {Vec2(1, 1), Vec2(-1, -1), Vec2(1, -1), Vec2(-1, 1)}) {
            const Vec2 pair = lengths * signs;
            directions.insert(directions.end(), {{0, pair.x, pair.y}, {pair.x, pair.y, 0}, {pair.y, 0, pair.x}});
        }
    }
    for (const float x : {-1.0F, 1.0F})
        directions.insert(directions.end(), {{x, 1, 1}, {x, 1, -1}, {x, -1, 1}, {x, -1, -1}});

    const glm::mat3 tilt = glm::mat3(Vec3(25, 10, -2), Vec3(-10, 23, -10), Vec3(-2, 10, 25)) / 27.0F;
    std::array<ViewAxes, all_views> axes{};
    for (Index view = 0; view < all_views; ++view) {
        const Vec3 towards = unit_or_zero(tilt * directions[view]);
        const Vec3 right = unit_or_zero(glm::cross(Vec3(0, 1, 0), towards));
        axes[view] = {right, glm::cross(towards, right), towards};
    }
    return axes;
}

const std::array<ViewAxes, all_views>& view_axes() {
    static const std::array<ViewAxes, all_views> axes = make_view_axes();
    return axes;
}

/// The first pixel whose centre is past the coordinate, from 0 to `side`.
Index pixel_after(float coordinate, float side) {
    const float clamped = std::min(std::max(0.0F, coordinate + 1), side); // In this order, a NaN gives 0.
    return static_cast<Index>(static_cast<int>(clamped));
}

/// Where the line from `low` to `high` crosses a row.
float x_at_row(Vec3 low, Vec3 high, float row) {
    return low.x + (high.x - low.x) * (row - low.y) / (high.y - low.y);
}

/// Raises the pixels of a map to the triangle's heights. The corners are projected.
void draw_heights(std::array<Vec3, 3> corners, Index side, std::span<float> map) {
    const Vec3 normal = glm::cross(corners[1] - corners[0], corners[2] - corners[0]);
    const Vec2 slope = -Vec2(normal) / normal.z;
    const float max_height = std::max({corners[0].z, corners[1].z, corners[2].z});
    for (const std::size_t first : {0, 1, 0})
        if (corners[first].y > corners[first + 1].y)
            std::swap(corners[first], corners[first + 1]);
    const auto& [bottom, middle, top] = corners;

    const auto size = static_cast<float>(side);
    const Index end_row = pixel_after(top.y, size);
    for (Index row = pixel_after(bottom.y, size); row < end_row; ++row) {
        const auto y = static_cast<float>(row);
        const float long_edge = x_at_row(bottom, top, y);
        const float short_edge = y <= middle.y ? x_at_row(bottom, middle, y) : x_at_row(middle, top, y);
        const float row_height = bottom.z + slope.y * (y - bottom.y);
        const Index end_column = pixel_after(std::max(long_edge, short_edge), size);
        for (Index column = pixel_after(std::min(long_edge, short_edge), size); column < end_column; ++column) {
            const float height = row_height + slope.x * (static_cast<float>(column) - bottom.x);
            float& pixel = map[row * side + column];
            pixel = std::max(pixel, std::min(height, max_height));
        }
    }
}

} // namespace

Vec3 view_direction(Index view) {
    return view_axes()[view][2];
}

Index view_side_for(std::size_t triangle_count) {
    constexpr std::size_t pixels_per_triangle = 256;
    Index side = fine_view_side;
    while (side > 2 * min_view_side && side * side > pixels_per_triangle * triangle_count)
        side /= 2;
    return side;
}

ViewFrame frame_around(std::span<const Vec3> points, const Occluders& occluders, Index max_side) {
    ViewFrame frame{.side = max_side};
    const Box box = box_of(points);
    if (box.empty() || box.min == box.max)
        return frame;
    frame.center = box.center();
    frame.diameter = static_cast<float>(glm::length(Vec3d(box.size())));

    double area = 0;
    double length = 0;
    const Array<Index>& corners = occluders.corner_points;
    for (std::size_t corner = 0; corner < corners.size(); corner += 3) {
        const Vec3 first = points[corners[corner + 1]] - points[corners[corner]];
        const Vec3 second = points[corners[corner + 2]] - points[corners[corner]];
        area += glm::length(glm::cross(first, second)) / 2;
        length += std::sqrt(std::max(squared_length(first), squared_length(second)));
    }
    // In the mean view, a triangle shows its front with a quarter of its area, and crosses rows with half its length.
    const auto work_at = [&](Index side) {
        const double scale = side / double{frame.diameter};
        return area * scale * scale / 4 + length * scale / 2;
    };
    const auto triangle_count = static_cast<double>(occluders.is_two_sided.size());
    const double max_work = base_drawing_work + drawing_work_per_triangle * triangle_count;
    while (frame.side > min_view_side && work_at(frame.side) > max_work)
        frame.side = frame.side * 3 / 4;
    return frame;
}

DepthViews::DepthViews(std::span<const Vec3> points, const Occluders& occluders, const ViewFrame& frame,
                       Index view_count)
    : frame_(frame), pixels_per_unit_(static_cast<float>(frame.side - 1) / frame.diameter), maps_(view_count) {
    MESHC_ASSERT(view_count <= all_views && frame.side >= 2);
    MESHC_ASSERT(occluders.corner_points.size() == 3 * occluders.is_two_sided.size());
    parallel_tasks(view_count, [&](Index view) { draw(view, points, occluders); });
}

inline Vec3 DepthViews::project(Index view, Vec3 position) const {
    const ViewAxes& axes = view_axes()[view];
    const Vec3 offset = (position - frame_.center) * pixels_per_unit_;
    const float middle = static_cast<float>(frame_.side - 1) / 2;
    return Vec3(glm::dot(axes[0], offset), glm::dot(axes[1], offset), glm::dot(axes[2], offset)) + middle;
}

void DepthViews::draw(Index view, std::span<const Vec3> points, const Occluders& occluders) {
    Array<float>& map = maps_[view];
    map.assign(std::size_t{frame_.side} * frame_.side, background_height);

    // Most triangles of a fine mesh lie between the centres of pixels, and comparing these finds them.
    struct Cell {
        std::uint16_t column;
        std::uint16_t row;
    };
    Array<Cell> cells(points.size());
    const auto size = static_cast<float>(frame_.side);
    for (std::size_t point = 0; point < points.size(); ++point) {
        const Vec3 projected = project(view, points[point]);
        cells[point] = {static_cast<std::uint16_t>(pixel_after(projected.x, size)),
                        static_cast<std::uint16_t>(pixel_after(projected.y, size))};
    }

    for (std::size_t triangle = 0; triangle < occluders.is_two_sided.size(); ++triangle) {
        const Index a = occluders.corner_points[3 * triangle];
        const Index b = occluders.corner_points[3 * triangle + 1];
        const Index c = occluders.corner_points[3 * triangle + 2];
        const int columns_differ = (cells[a].column ^ cells[b].column) | (cells[a].column ^ cells[c].column);
        const int rows_differ = (cells[a].row ^ cells[b].row) | (cells[a].row ^ cells[c].row);
        if (std::min(columns_differ, rows_differ) == 0)
            continue;
        const std::array corners = {project(view, points[a]), project(view, points[b]), project(view, points[c])};
        const float facing = glm::cross(corners[1] - corners[0], corners[2] - corners[0]).z;
        if (facing > 0 || (facing < 0 && occluders.is_two_sided[triangle]))
            draw_heights(corners, frame_.side, map);
    }
}

inline Vec4 DepthViews::heights_around(Index view, Vec3 projected) const {
    const auto last = static_cast<float>(frame_.side - 2);
    const Index column = pixel_after(projected.x - 1, last);
    const Index row = pixel_after(projected.y - 1, last);
    const float* const first = &maps_[view][row * frame_.side + column];
    return {first[0], first[1], first[frame_.side], first[frame_.side + 1]};
}

bool DepthViews::sees(Index view, Vec3 position) const {
    const Vec3 projected = project(view, position);
    const Vec4 heights = heights_around(view, projected);
    return projected.z + height_tolerance >= std::min({heights.x, heights.y, heights.z, heights.w});
}

float DepthViews::exposure(Vec3 position) const {
    const float per_view = 1 / (exposing_share * static_cast<float>(view_count()));
    float sum = 0;
    for (Index view = 0; view < view_count() && sum < 1; ++view)
        if (sees(view, position))
            sum += per_view;
    return std::min(sum, 1.0F);
}

bool DepthViews::stands_out(Index view, Vec3 position) const {
    const Vec3 projected = project(view, position);
    const Vec4 heights = heights_around(view, projected);
    return projected.z - height_tolerance > std::max({heights.x, heights.y, heights.z, heights.w});
}

bool DepthViews::stands_alone(Index view, Vec3 position) const {
    constexpr float min_drop = 8; // In pixels, as are the distances.
    const Vec3 projected = project(view, position);
    const auto drops_towards = [&](Vec3 direction) {
        return std::ranges::any_of(std::array{1.5F, 4.0F, 8.0F}, [&](float distance) {
            const Vec4 heights = heights_around(view, projected + direction * distance);
            return std::min({heights.x, heights.y, heights.z, heights.w}) < projected.z - min_drop - 2 * distance;
        });
    };
    return (drops_towards({1, 0, 0}) && drops_towards({-1, 0, 0})) ||
           (drops_towards({0, 1, 0}) && drops_towards({0, -1, 0}));
}

std::size_t DepthViews::covered_pixel_count() const {
    std::size_t count = 0;
    for (const Array<float>& map : maps_)
        count += map.size() - static_cast<std::size_t>(std::count(map.begin(), map.end(), background_height));
    return count;
}

std::size_t count_covered_pixels(std::span<const Vec3> points, const Occluders& triangles, const ViewFrame& frame) {
    return DepthViews(points, triangles, frame, few_views).covered_pixel_count();
}

} // namespace meshc
