#include "lib/inspect/raster.h"

#include <algorithm>

namespace meshc {
namespace {

/// Corners snap to this many steps a pixel, so that triangles that share an edge cover each pixel on it once.
constexpr std::int64_t subpixels = 256;
using Fixed = glm::vec<2, std::int64_t>;

Vec4 to_color(const Texel& texel) {
    return Vec4(texel[0], texel[1], texel[2], texel[3]) / 255.0F;
}

Index wrapped(std::int64_t place, std::int64_t size, pack::Wrap wrap) {
    if (wrap == pack::Wrap::clamp)
        return static_cast<Index>(std::clamp<std::int64_t>(place, 0, size - 1));
    const std::int64_t period = wrap == pack::Wrap::mirror ? 2 * size : size,
                       within = (place % period + period) % period;
    return static_cast<Index>(within < size ? within : period - 1 - within);
}

Vec4 sample_mip(const Paint& paint, std::size_t mip, Vec2 uv) {
    const Image& image = paint.mips[std::min(mip, paint.mips.size() - 1)];
    const Vec2 place = uv * Vec2(image.width, image.height) - 0.5F, low = glm::floor(place), share = place - low;
    const auto texel = [&](int right, int down) {
        return to_color(image.at(wrapped(static_cast<std::int64_t>(low.x) + right, image.width, paint.wraps[0]),
                                 wrapped(static_cast<std::int64_t>(low.y) + down, image.height, paint.wraps[1])));
    };
    return glm::mix(glm::mix(texel(0, 0), texel(1, 0), share.x), glm::mix(texel(0, 1), texel(1, 1), share.x), share.y);
}

Vec4 sample(const Paint& paint, Vec2 uv, float footprint) {
    if (paint.mips.empty() || !(squared_length(uv) < 1e18F))
        return Vec4(1);
    const float level = footprint > 1 ? std::min(std::log2(footprint) / 2, 16.0F) : 0;
    const auto mip = static_cast<std::size_t>(level);
    return glm::mix(sample_mip(paint, mip, uv), sample_mip(paint, mip + 1, uv), level - std::floor(level));
}

/// The vertex at these shares of the corners on the screen, with perspective taken into account.
ScreenVertex blend(const ScreenVertex& a, const ScreenVertex& b, const ScreenVertex& c, Vec3 shares) {
    const Vec3 weights = shares * Vec3(a.inverse_depth, b.inverse_depth, c.inverse_depth);
    const float sum = weights.x + weights.y + weights.z;
    const Vec3 w = weights / sum;
    return {{},
            sum,
            a.color * w.x + b.color * w.y + c.color * w.z,
            a.specular * w.x + b.specular * w.y + c.specular * w.z,
            a.uv * w.x + b.uv * w.y + c.uv * w.z};
}

/// Only a pack whose bounds are wrong has a vertex far outside the picture, so nothing is clipped.
bool is_near_picture(const ScreenVertex& vertex, Index size) {
    return vertex.inverse_depth > 0 &&
           squared_length(vertex.place) < 64.0F * static_cast<float>(size) * static_cast<float>(size);
}

} // namespace

Raster::Raster(Index size, Texel background) : image(size, size), inverse_depths_(image.texels.size(), 0) {
    std::fill(image.texels.begin(), image.texels.end(), background);
}

void Raster::shade(const Paint& paint, Index x, Index y, const ScreenVertex& at, float footprint) {
    float& nearest = inverse_depths_[std::size_t{y} * image.width + x];
    if (at.inverse_depth < nearest * (1 - 1e-6F)) // Faces in one plane are drawn in their order.
        return;
    const Vec4 color = glm::clamp(at.color * sample(paint, at.uv, footprint) + Vec4(at.specular, 0), 0.0F, 1.0F);
    if (paint.blend == pack::Blend::masked && color.a * 255 + 0.5F < static_cast<float>(paint.alpha_reference))
        return;
    const bool blended = paint.blend == pack::Blend::blended;
    nearest = blended ? nearest : at.inverse_depth;
    const Vec4 shown = blended ? glm::mix(to_color(image.at(x, y)), color, color.a) : color;
    for (int component = 0; component < 3; ++component)
        image.at(x, y)[static_cast<std::size_t>(component)] =
            static_cast<std::uint8_t>(std::lrint(shown[component] * 255));
}

void Raster::draw_triangle(const Paint& paint, const ScreenVertex& a, const ScreenVertex& b, const ScreenVertex& c) {
    if (!is_near_picture(a, image.width) || !is_near_picture(b, image.width) || !is_near_picture(c, image.width))
        return;
    const auto snap = [](const ScreenVertex& vertex) {
        return Fixed(glm::round((vertex.place - 0.5F) * float{subpixels}));
    };
    const std::array<Fixed, 3> corners = {snap(a), snap(b), snap(c)};
    const auto edge = [&](std::size_t opposite, Fixed point) {
        const Fixed from = corners[(opposite + 1) % 3], along = corners[(opposite + 2) % 3] - from;
        return along.x * (point.y - from.y) - along.y * (point.x - from.x);
    };
    const std::int64_t area = edge(0, corners[0]);
    if (area < 0 && paint.two_sided)
        draw_triangle(paint, a, c, b);
    if (area <= 0)
        return;

    const auto covers = [&](std::size_t opposite, Fixed point) { // A top or left edge owns the centres on it.
        const Fixed along = corners[(opposite + 2) % 3] - corners[(opposite + 1) % 3];
        return edge(opposite, point) >= (along.y < 0 || (along.y == 0 && along.x > 0) ? 0 : 1);
    };
    const auto vertex_at = [&](Fixed point) {
        return blend(a, b, c, Vec3(edge(0, point), edge(1, point), edge(2, point)) / static_cast<float>(area));
    };
    const Fixed low =
        glm::max(glm::min(corners[0], glm::min(corners[1], corners[2])) + (subpixels - 1), Fixed(0)) / subpixels;
    const Fixed high =
        glm::min(glm::max(corners[0], glm::max(corners[1], corners[2])) / subpixels, Fixed(image.width - 1));
    const Vec2 texels = paint.mips.empty() ? Vec2(0) : Vec2(paint.mips[0].width, paint.mips[0].height);
    for (std::int64_t y = low.y; y <= high.y; ++y) {
        for (std::int64_t x = low.x; x <= high.x; ++x) {
            const Fixed point = Fixed(x, y) * subpixels;
            if (!covers(0, point) || !covers(1, point) || !covers(2, point))
                continue;
            const ScreenVertex here = vertex_at(point);
            const auto span = [&](Fixed step) {
                return paint.mips.empty() ? 0 : squared_length((vertex_at(point + step).uv - here.uv) * texels);
            };
            shade(paint, static_cast<Index>(x), static_cast<Index>(y), here,
                  std::max(span({subpixels, 0}), span({0, subpixels})));
        }
    }
}

void Raster::draw_line(const Paint& paint, const ScreenVertex& a, const ScreenVertex& b) {
    if (!is_near_picture(a, image.width) || !is_near_picture(b, image.width))
        return;
    const Vec2 along = b.place - a.place;
    const int major = std::abs(along.x) >= std::abs(along.y) ? 0 : 1;
    const auto first = std::lrint(std::min(a.place[major], b.place[major])),
               end = std::lrint(std::max(a.place[major], b.place[major]));
    for (auto pixel = first; pixel < end; ++pixel) {
        const float share = (static_cast<float>(pixel) + 0.5F - a.place[major]) / along[major];
        ScreenVertex here = blend(a, b, b, {1 - share, share, 0});
        here.place = a.place + along * share;
        draw_point(paint, here);
    }
}

void Raster::draw_point(const Paint& paint, const ScreenVertex& point) {
    const auto size = static_cast<float>(image.width);
    if (point.inverse_depth > 0 && point.place.x >= 0 && point.place.y >= 0 && point.place.x < size &&
        point.place.y < size)
        shade(paint, static_cast<Index>(point.place.x), static_cast<Index>(point.place.y), point, 0);
}

} // namespace meshc
