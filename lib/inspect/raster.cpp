#include "lib/inspect/raster.h"

#include "formats/image/wrap.h"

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
/// Beyond this, a texel coordinate could overflow an integer.
constexpr float max_squared_uv = 1e18F;
constexpr float max_mip_level = 16;

Vec4 to_color(const Texel& texel) {
    return Vec4(texel[0], texel[1], texel[2], texel[3]) / 255.0F;
}

Vec4 sample_nearest(const RenderState& state, const Image& image, Vec2 uv) {
    const Vec2 texel = glm::floor(uv * Vec2(image.width, image.height));
    const Index x = wrap_texel(static_cast<std::int64_t>(texel.x), image.width, state.wrap_u);
    const Index y = wrap_texel(static_cast<std::int64_t>(texel.y), image.height, state.wrap_v);
    return to_color(image.at(x, y));
}

Vec4 sample_bilinear(const RenderState& state, const Image& image, Vec2 uv) {
    const Vec2 position = uv * Vec2(image.width, image.height) - 0.5F;
    const Vec2 corner = glm::floor(position);
    const Vec2 fraction = position - corner;

    const auto x = static_cast<std::int64_t>(corner.x);
    const auto y = static_cast<std::int64_t>(corner.y);
    const Index left = wrap_texel(x, image.width, state.wrap_u);
    const Index right = wrap_texel(x + 1, image.width, state.wrap_u);
    const Index top = wrap_texel(y, image.height, state.wrap_v);
    const Index bottom = wrap_texel(y + 1, image.height, state.wrap_v);

    const Vec4 upper = glm::mix(to_color(image.at(left, top)), to_color(image.at(right, top)), fraction.x);
    const Vec4 lower = glm::mix(to_color(image.at(left, bottom)), to_color(image.at(right, bottom)), fraction.x);
    return glm::mix(upper, lower, fraction.y);
}

Vec4 sample_mip(const RenderState& state, std::size_t mip, Vec2 uv) {
    const Image& image = state.mips[std::min(mip, state.mips.size() - 1)];
    if (state.filter == pack::Filter::point)
        return sample_nearest(state, image, uv);
    return sample_bilinear(state, image, uv);
}

/// Blends the two nearest mips. White where there is no texture.
Vec4 sample_texture(const RenderState& state, Vec2 uv, float footprint) {
    const bool is_uv_usable = squared_length(uv) < max_squared_uv; // False for NaN too.
    if (state.mips.empty() || !is_uv_usable)
        return Vec4(1);

    float level = 0;
    if (footprint > 1)
        level = std::min(std::log2(footprint) / 2, max_mip_level);
    const auto mip = static_cast<std::size_t>(level);
    const Vec4 finer = sample_mip(state, mip, uv);
    const Vec4 coarser = sample_mip(state, mip + 1, uv);
    return glm::mix(finer, coarser, level - std::floor(level));
}

/// Perspective-correct interpolation at barycentric coordinates on the screen. The position is left 0.
ScreenVertex interpolate(const ScreenVertex& a, const ScreenVertex& b, const ScreenVertex& c, Vec3 barycentric) {
    const Vec3 over_depth = barycentric * Vec3(a.inverse_depth, b.inverse_depth, c.inverse_depth);
    const float inverse_depth = over_depth.x + over_depth.y + over_depth.z;
    const Vec3 weights = over_depth / inverse_depth;
    return {.inverse_depth = inverse_depth,
            .color = a.color * weights.x + b.color * weights.y + c.color * weights.z,
            .specular = a.specular * weights.x + b.specular * weights.y + c.specular * weights.z,
            .uv = a.uv * weights.x + b.uv * weights.y + c.uv * weights.z};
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
        : a_(a), b_(b), c_(c), corners_{snap(a), snap(b), snap(c)}, double_area_(edge_function(0, corners_[0])) {}

    /// Positive if the corners run clockwise.
    std::int64_t double_area() const { return double_area_; }

    FixedPoint min_corner() const { return glm::min(corners_[0], glm::min(corners_[1], corners_[2])); }
    FixedPoint max_corner() const { return glm::max(corners_[0], glm::max(corners_[1], corners_[2])); }

    bool covers(FixedPoint point) const { return is_inside(0, point) && is_inside(1, point) && is_inside(2, point); }

    ScreenVertex fragment_at(FixedPoint point) const {
        const Vec3 double_areas(edge_function(0, point), edge_function(1, point), edge_function(2, point));
        return interpolate(a_, b_, c_, double_areas / static_cast<float>(double_area_));
    }

    /// The square of how many texels the step to the next pixel spans, across or down. `uv` is that at `point`.
    float footprint_at(FixedPoint point, Vec2 uv, const Image& texture) const {
        const Vec2 texture_size(texture.width, texture.height);
        const Vec2 across = fragment_at(point + FixedPoint(subpixels, 0)).uv - uv;
        const Vec2 down = fragment_at(point + FixedPoint(0, subpixels)).uv - uv;
        return std::max(squared_length(across * texture_size), squared_length(down * texture_size));
    }

private:
    static FixedPoint snap(const ScreenVertex& vertex) {
        return {glm::round((vertex.position - 0.5F) * float{subpixels})};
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

    const ScreenVertex& a_;
    const ScreenVertex& b_;
    const ScreenVertex& c_;
    std::array<FixedPoint, 3> corners_;
    std::int64_t double_area_;
};

} // namespace

Raster::Raster(Index size, Texel background) : image(size, size), inverse_depths_(image.texels.size(), 0) {
    std::fill(image.texels.begin(), image.texels.end(), background);
}

void Raster::shade(const RenderState& state, Index x, Index y, const ScreenVertex& fragment, float footprint) {
    float& stored_inverse_depth = inverse_depths_[std::size_t{y} * image.width + x];
    if (fragment.inverse_depth < stored_inverse_depth * depth_tolerance)
        return;

    const Vec4 textured = fragment.color * sample_texture(state, fragment.uv, footprint);
    Vec4 color = glm::clamp(textured + Vec4(fragment.specular, 0), 0.0F, 1.0F);
    const bool fails_alpha_test = color.a * 255 + 0.5F < static_cast<float>(state.alpha_reference);
    if (state.blend == pack::Blend::masked && fails_alpha_test)
        return;

    Texel& pixel = image.at(x, y);
    if (state.blend == pack::Blend::blended)
        color = glm::mix(to_color(pixel), color, color.a);
    else
        stored_inverse_depth = fragment.inverse_depth;
    pixel[0] = static_cast<std::uint8_t>(std::lrint(color.r * 255));
    pixel[1] = static_cast<std::uint8_t>(std::lrint(color.g * 255));
    pixel[2] = static_cast<std::uint8_t>(std::lrint(color.b * 255));
}

void Raster::draw_triangle(const RenderState& state, const ScreenVertex& a, const ScreenVertex& b,
                           const ScreenVertex& c) {
    const Index size = image.width;
    if (!is_in_guard_band(a, size) || !is_in_guard_band(b, size) || !is_in_guard_band(c, size))
        return;
    const SnappedTriangle triangle(a, b, c);
    if (triangle.double_area() < 0 && state.two_sided)
        draw_triangle(state, a, c, b);
    if (triangle.double_area() <= 0)
        return;

    // The pixels whose centres lie in the triangle's box. The first is rounded up, and the last down.
    const FixedPoint first = glm::max(triangle.min_corner() + (subpixels - 1), FixedPoint(0)) / subpixels;
    const FixedPoint last = glm::min(triangle.max_corner() / subpixels, FixedPoint(size - 1));
    for (std::int64_t y = first.y; y <= last.y; ++y) {
        for (std::int64_t x = first.x; x <= last.x; ++x) {
            const FixedPoint center = FixedPoint(x, y) * subpixels;
            if (!triangle.covers(center))
                continue;
            const ScreenVertex fragment = triangle.fragment_at(center);
            float footprint = 0;
            if (!state.mips.empty())
                footprint = triangle.footprint_at(center, fragment.uv, state.mips[0]);
            shade(state, static_cast<Index>(x), static_cast<Index>(y), fragment, footprint);
        }
    }
}

void Raster::draw_line(const RenderState& state, const ScreenVertex& a, const ScreenVertex& b) {
    if (!is_in_guard_band(a, image.width) || !is_in_guard_band(b, image.width))
        return;

    // One point for each pixel along the axis on which the line is longer.
    const Vec2 along = b.position - a.position;
    const int axis = std::abs(along.x) >= std::abs(along.y) ? 0 : 1;
    const long first = std::lrint(std::min(a.position[axis], b.position[axis]));
    const long end = std::lrint(std::max(a.position[axis], b.position[axis]));
    for (long pixel = first; pixel < end; ++pixel) {
        const float t = (static_cast<float>(pixel) + 0.5F - a.position[axis]) / along[axis];
        ScreenVertex point = interpolate(a, b, b, {1 - t, t, 0});
        point.position = a.position + along * t;
        draw_point(state, point);
    }
}

void Raster::draw_point(const RenderState& state, const ScreenVertex& point) {
    const auto size = static_cast<float>(image.width);
    const Vec2 position = point.position;
    const bool is_in_image = position.x >= 0 && position.y >= 0 && position.x < size && position.y < size;
    if (point.inverse_depth > 0 && is_in_image)
        shade(state, static_cast<Index>(position.x), static_cast<Index>(position.y), point, 0);
}

} // namespace meshc
