// A small rasteriser that follows Direct3D's rules: pixel centres, the top-left rule, and texture filtering.
#pragma once

#include "formats/image/image.h"
#include "formats/pack/records.h"
#include "formats/scene/geometry.h"

#include <span>
#include <vector>

namespace meshc {

/// A lit vertex on the screen.
struct ScreenVertex {
    Vec2 position{0};        ///< In pixels from the top left corner.
    float inverse_depth = 0; ///< Positive in front of the camera.
    Vec4 color{0};
    Vec3 specular{0};
    Vec2 uv{0};
};

struct RenderState {
    pack::Blend blend = pack::Blend::opaque;
    Index alpha_reference = 0;
    bool two_sided = false;
    std::span<const Image> mips{}; ///< Empty for no texture.
    pack::Wrap wrap_u = pack::Wrap::repeat;
    pack::Wrap wrap_v = pack::Wrap::repeat;
    pack::Filter filter = pack::Filter::linear;
};

/// A square image with a depth buffer.
class Raster {
public:
    Raster(Index size, Texel background);

    /// Clockwise is the front.
    void draw_triangle(const RenderState& state, const ScreenVertex& a, const ScreenVertex& b, const ScreenVertex& c);
    void draw_line(const RenderState& state, const ScreenVertex& a, const ScreenVertex& b);
    void draw_point(const RenderState& state, const ScreenVertex& point);

    Image image;

private:
    /// `footprint` is the square of how many texels one pixel spans.
    void shade(const RenderState& state, Index x, Index y, const ScreenVertex& fragment, float footprint);

    std::vector<float> inverse_depths_;
};

} // namespace meshc
