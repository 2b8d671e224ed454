// Texture filtering by Direct3D's rules.
#pragma once

#include "formats/image/image.h"
#include "formats/pack/records.h"
#include "formats/scene/geometry.h"

#include <span>

namespace meshc {

struct Sampler {
    std::span<const Image> mips{}; ///< Largest first.
    pack::Wrap wrap_u = pack::Wrap::repeat;
    pack::Wrap wrap_v = pack::Wrap::repeat;
    pack::Filter filter = pack::Filter::linear;
};

/// Each channel is from 0 to 1.
inline Vec4 to_color(const Texel& texel) {
    return Vec4(texel[0], texel[1], texel[2], texel[3]) / 255.0F;
}

/// `across` and `down` are how much `uv` changes to the next pixels. They choose two mips, which are blended.
/// The sampler must have a mip. A UV that is too large to address a texel gives white.
Vec4 sample_texture(const Sampler& sampler, Vec2 uv, Vec2 across, Vec2 down);

} // namespace meshc
