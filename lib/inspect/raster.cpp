#include "lib/inspect/raster.h"

#include "lib/inspect/sampler.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace meshc {
namespace {

/// Corners snap to this many steps per pixel, so that triangles that share an edge cover each pixel on it once.
constexpr std::int64_t subpixels = 256;
/// In subpixels from the centre of the top left pixel.
using FixedPoint = glm::vec<2, std::int64_t>;

/// A fragment passes the depth test down to this fraction of the stored inverse depth, so that coplanar faces are
/// drawn in their order.
constexpr float depth_tolerance = 1 - 1e-6F;

/// A point of a primitive.
struct Interpolation {
    Vec3 weights; ///< Of the corners, corrected for perspective.
    float inverse_depth;
};

/// `barycentric` is measured on the screen.
Interpolation interpolate(Vec3 corner_inverse_depths, Vec3 barycentric) {
    const Vec3 over_depth = barycentric * corner_inverse_depths;
    const float inverse_depth = over_depth.x + over_depth.y + over_depth.z;
    return {over_depth / inverse_depth, inverse_depth};
}

/// Nothing is clipped: a primitive with a vertex outside the guard band is dropped. Only a pack whose bounds are wrong
/// has such a vertex.
bool is_in_guard_band(const ScreenVertex& vertex, Index image_size) {
    constexpr float images_per_radius = 8;
    const float radius = images_per_radius * static_cast<float>(image_size);
    return vertex.inverse_depth > 0 && squared_length(vertex.position) < radius * radius;
}

/// A triangle on the screen, with its corners snapped to subpixels. Edge n lies opposite corner n.
class SnappedTriangle {
public:
    SnappedTriangle(const ScreenVertex& a, const ScreenVertex& b, const ScreenVertex& c)
        : inverse_depths_(a.inverse_depth, b.inverse_depth, c.inverse_depth), corners_{snap(a), snap(b), snap(c)},
          double_area_(edge_function(0, corners_[0])) {}

    /// Positive if the corners run clockwise.
    std::int64_t double_area() const { return double_area_; }

    FixedPoint min_corner() const { return glm::min(corners_[0], glm::min(corners_[1], corners_[2])); }
    FixedPoint max_corner() const { return glm::max(corners_[0], glm::max(corners_[1], corners_[2])); }

    bool covers(FixedPoint point) const { return is_inside(0, point) && is_inside(1, point) && is_inside(2, point); }

    Interpolation at(FixedPoint point) const {
        const Vec3 double_areas(edge_function(0, point), edge_function(1, point), edge_function(2, point));
        return interpolate(inverse_depths_, double_areas / static_cast<float>(double_area_));
    }

    /// Exchanges the last two corners.
    void reverse() {
        std::swap(corners_[1], corners_[2]);
        std::swap(inverse_depths_[1], inverse_depths_[2]);
        double_area_ = -double_area_;
    }

private:
    /// Rounds as `std::round` does, without the cost of calling it.
    static FixedPoint snap(const ScreenVertex& vertex) {
        const glm::dvec2 exact = (vertex.position - 0.5F) * float{subpixels};
        return {exact.x + std::copysign(0.5, exact.x), exact.y + std::copysign(0.5, exact.y)};
    }

    FixedPoint edge_start(std::size_t edge) const { return corners_[(edge + 1) % 3]; }
    FixedPoint edge_vector(std::size_t edge) const { return corners_[(edge + 2) % 3] - edge_start(edge); }

    /// Twice the signed area of the triangle that the edge makes with the point.
    std::int64_t edge_function(std::size_t edge, FixedPoint point) const {
        const FixedPoint along = edge_vector(edge);
        const FixedPoint to_point = point - edge_start(edge);
        return along.x * to_point.y - along.y * to_point.x;
    }

    /// The top-left rule: a point exactly on an edge is inside only if that is a top or a left edge.
    bool is_inside(std::size_t edge, FixedPoint point) const {
        const std::int64_t side = edge_function(edge, point);
        if (side != 0)
            return side > 0;
        const FixedPoint along = edge_vector(edge);
        const bool is_left = along.y < 0;
        const bool is_top = along.y == 0 && along.x > 0;
        return is_left || is_top;
    }

    Vec3 inverse_depths_;
    std::array<FixedPoint, 3> corners_;
    std::int64_t double_area_;
};

} // namespace

Raster::Raster(Index size, Texel background) : image(size, size), inverse_depths_(image.texels.size(), 0) {
    std::fill(image.texels.begin(), image.texels.end(), background);
}

bool Raster::passes_depth_test(Index x, Index y, float inverse_depth) const {
    return inverse_depth >= inverse_depths_[std::size_t{y} * image.width + x] * depth_tolerance;
}

void Raster::write_pixel(const DrawCall& call, Index x, Index y, float inverse_depth, const Fragment& fragment) {
    Vec4 color = glm::clamp(call.shader.shade(fragment), 0.0F, 1.0F);
    const bool fails_alpha_test = color.a * 255 + 0.5F < static_cast<float>(call.alpha_reference);
    if (call.blend == pack::Blend::masked && fails_alpha_test)
        return;

    Texel& pixel = image.at(x, y);
    if (call.blend == pack::Blend::blended)
        color = glm::mix(to_color(pixel), color, color.a);
    else
        inverse_depths_[std::size_t{y} * image.width + x] = inverse_depth;
    pixel[0] = static_cast<std::uint8_t>(std::lrint(color.r * 255));
    pixel[1] = static_cast<std::uint8_t>(std::lrint(color.g * 255));
    pixel[2] = static_cast<std::uint8_t>(std::lrint(color.b * 255));
}

void Raster::draw_triangle(const DrawCall& call, Index a, Index b, Index c) {
    const Index size = image.width;
    for (const Index corner : {a, b, c})
        if (!is_in_guard_band(call.vertices[corner], size))
            return;
    SnappedTriangle triangle(call.vertices[a], call.vertices[b], call.vertices[c]);
    const Faces side = triangle.double_area() > 0 ? Faces::front : Faces::back;
    const bool is_culled = call.faces != side && call.faces != Faces::both;
    if (is_culled || triangle.double_area() == 0)
        return;
    if (side == Faces::back) {
        triangle.reverse();
        std::swap(b, c);
    }

    // The pixels whose centres lie in the triangle's box. The first is rounded up, and the last down.
    const FixedPoint first = glm::max(triangle.min_corner() + (subpixels - 1), FixedPoint(0)) / subpixels;
    const FixedPoint last = glm::min(triangle.max_corner() / subpixels, FixedPoint(size - 1));
    for (std::int64_t y = first.y; y <= last.y; ++y) {
        for (std::int64_t x = first.x; x <= last.x; ++x) {
            const FixedPoint center = FixedPoint(x, y) * subpixels;
            if (!triangle.covers(center))
                continue;
            const auto [weights, inverse_depth] = triangle.at(center);
            if (!passes_depth_test(static_cast<Index>(x), static_cast<Index>(y), inverse_depth))
                continue;
            Fragment fragment{{a, b, c}, weights, weights, weights};
            if (call.samples_textures) {
                fragment.weights_across = triangle.at(center + FixedPoint(subpixels, 0)).weights;
                fragment.weights_down = triangle.at(center + FixedPoint(0, subpixels)).weights;
            }
            write_pixel(call, static_cast<Index>(x), static_cast<Index>(y), inverse_depth, fragment);
        }
    }
}

void Raster::draw_line(const DrawCall& call, Index a, Index b) {
    const ScreenVertex& from = call.vertices[a];
    const ScreenVertex& to = call.vertices[b];
    if (!is_in_guard_band(from, image.width) || !is_in_guard_band(to, image.width))
        return;

    // One point for each pixel along the axis on which the line is longer.
    const Vec2 along = to.position - from.position;
    const int axis = std::abs(along.x) >= std::abs(along.y) ? 0 : 1;
    const long first = std::lrint(std::min(from.position[axis], to.position[axis]));
    const long end = std::lrint(std::max(from.position[axis], to.position[axis]));
    for (long pixel = first; pixel < end; ++pixel) {
        const float t = (static_cast<float>(pixel) + 0.5F - from.position[axis]) / along[axis];
        const auto [weights, inverse_depth] = interpolate({from.inverse_depth, to.inverse_depth, 0}, {1 - t, t, 0});
        plot(call, {from.position + along * t, inverse_depth}, {{a, b, b}, weights, weights, weights});
    }
}

void Raster::draw_point(const DrawCall& call, Index vertex) {
    const Vec3 weights(1, 0, 0);
    plot(call, call.vertices[vertex], {{vertex, vertex, vertex}, weights, weights, weights});
}

void Raster::plot(const DrawCall& call, const ScreenVertex& point, const Fragment& fragment) {
    const auto size = static_cast<float>(image.width);
    const Vec2 position = point.position;
    const bool is_in_image = position.x >= 0 && position.y >= 0 && position.x < size && position.y < size;
    if (!is_in_image || point.inverse_depth <= 0)
        return;
    const auto x = static_cast<Index>(position.x);
    const auto y = static_cast<Index>(position.y);
    if (passes_depth_test(x, y, point.inverse_depth))
        write_pixel(call, x, y, point.inverse_depth, fragment);
}

} // namespace meshc
