// A small rasteriser that follows Direct3D's rules: pixel centres, the top-left rule, the alpha test and blending.
#pragma once

#include "formats/image/image.h"
#include "formats/pack/records.h"
#include "formats/scene/geometry.h"

#include <array>
#include <span>
#include <vector>

namespace meshc {

struct ScreenVertex {
    Vec2 position{0};        ///< In pixels from the top left corner.
    float inverse_depth = 0; ///< Positive in front of the camera.
};

/// A pixel of a primitive, as a weighted sum of three vertices. The weights are corrected for perspective.
struct Fragment {
    std::array<Index, 3> corners;
    Vec3 weights;
    /// Those of the next pixels, for choosing mips. They equal `weights` for lines and points.
    Vec3 weights_across;
    Vec3 weights_down;
};

class PixelShader {
public:
    virtual ~PixelShader() = default;

    /// The rasteriser clamps each channel to the range from 0 to 1.
    virtual Vec4 shade(const Fragment& fragment) const = 0;
};

/// Clockwise is the front.
enum class Faces { front, back, both };

struct DrawCall {
    std::span<const ScreenVertex> vertices;
    const PixelShader& shader;
    pack::Blend blend = pack::Blend::opaque;
    Index alpha_reference = 0;
    Faces faces = Faces::front;    ///< The triangles that are drawn.
    bool samples_textures = false; ///< Without it, fragments do not get the weights of the next pixels.
};

/// A square image with a depth buffer.
class Raster {
public:
    Raster(Index size, Texel background);

    // The indices are into the call's vertices.
    void draw_triangle(const DrawCall& call, Index a, Index b, Index c);
    void draw_line(const DrawCall& call, Index a, Index b);
    void draw_point(const DrawCall& call, Index vertex);

    Image image;

private:
    bool passes_depth_test(Index x, Index y, float inverse_depth) const;
    /// Shades a fragment that has passed the depth test.
    void write_pixel(const DrawCall& call, Index x, Index y, float inverse_depth, const Fragment& fragment);
    /// Draws the pixel that holds `point`, if there is one.
    void plot(const DrawCall& call, const ScreenVertex& point, const Fragment& fragment);

    std::vector<float> inverse_depths_;
};

} // namespace meshc
