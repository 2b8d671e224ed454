// A small rasteriser that follows Direct3D's rules: pixel centres, the top-left rule, and trilinear filtering.
#pragma once

#include "formats/image/image.h"
#include "formats/scene/geometry.h"

namespace meshc {

/// A lit vertex on the screen.
struct ScreenVertex {
    Vec2 place;          ///< In pixels from the top left corner.
    float inverse_depth; ///< Positive.
    Vec4 color;
    Vec3 specular;
    Vec2 uv;
};

struct Paint {
    pack::Blend blend = pack::Blend::opaque;
    Index alpha_reference = 0;
    bool two_sided = false;
    std::span<const Image> mips{}; ///< None for no texture.
    std::array<pack::Wrap, 2> wraps{};
};

class Raster {
public:
    Raster(Index size, Texel background);

    /// Clockwise is the front.
    void draw_triangle(const Paint& paint, const ScreenVertex& a, const ScreenVertex& b, const ScreenVertex& c);
    void draw_line(const Paint& paint, const ScreenVertex& a, const ScreenVertex& b);
    void draw_point(const Paint& paint, const ScreenVertex& point);

    Image image;

private:
    /// `footprint` is the square of how many texels one pixel spans.
    void shade(const Paint& paint, Index x, Index y, const ScreenVertex& at, float footprint);

    std::vector<float> inverse_depths_;
};

} // namespace meshc
