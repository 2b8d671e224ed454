#include "lib/inspect/sampler.h"

#include "formats/image/wrap.h"
#include "formats/support/assert.h"

#include <algorithm>
#include <cmath>

namespace meshc {
namespace {

/// Beyond this, a texel coordinate could overflow an integer.
constexpr float max_squared_uv = 1e18F;
constexpr float max_mip_level = 16;

Vec4 sample_nearest(const Sampler& sampler, const Image& image, Vec2 uv) {
    const Vec2 texel = glm::floor(uv * Vec2(image.width, image.height));
    const Index x = wrap_texel(static_cast<std::int64_t>(texel.x), image.width, sampler.wrap_u);
    const Index y = wrap_texel(static_cast<std::int64_t>(texel.y), image.height, sampler.wrap_v);
    return to_color(image.at(x, y));
}

Vec4 sample_bilinear(const Sampler& sampler, const Image& image, Vec2 uv) {
    const Vec2 position = uv * Vec2(image.width, image.height) - 0.5F;
    const Vec2 corner = glm::floor(position);
    const Vec2 fraction = position - corner;

    const auto x = static_cast<std::int64_t>(corner.x);
    const auto y = static_cast<std::int64_t>(corner.y);
    const Index left = wrap_texel(x, image.width, sampler.wrap_u);
    const Index right = wrap_texel(x + 1, image.width, sampler.wrap_u);
    const Index top = wrap_texel(y, image.height, sampler.wrap_v);
    const Index bottom = wrap_texel(y + 1, image.height, sampler.wrap_v);

    const Vec4 upper = glm::mix(to_color(image.at(left, top)), to_color(image.at(right, top)), fraction.x);
    const Vec4 lower = glm::mix(to_color(image.at(left, bottom)), to_color(image.at(right, bottom)), fraction.x);
    return glm::mix(upper, lower, fraction.y);
}

Vec4 sample_mip(const Sampler& sampler, std::size_t mip, Vec2 uv) {
    const Image& image = sampler.mips[std::min(mip, sampler.mips.size() - 1)];
    if (sampler.filter == pack::Filter::point)
        return sample_nearest(sampler, image, uv);
    return sample_bilinear(sampler, image, uv);
}

} // namespace

Vec4 sample_texture(const Sampler& sampler, Vec2 uv, Vec2 across, Vec2 down) {
    MESHC_ASSERT(!sampler.mips.empty());
    const bool is_uv_usable = squared_length(uv) < max_squared_uv; // False for NaN too.
    if (!is_uv_usable)
        return Vec4(1);

    const Vec2 size(sampler.mips[0].width, sampler.mips[0].height);
    const float squared_texels_per_pixel = std::max(squared_length(across * size), squared_length(down * size));
    const bool is_minified = squared_texels_per_pixel > 1;
    if (!is_minified)
        return sample_mip(sampler, 0, uv);

    const float level = std::min(std::log2(squared_texels_per_pixel) / 2, max_mip_level);
    const auto mip = static_cast<std::size_t>(level);
    const Vec4 finer = sample_mip(sampler, mip, uv);
    const Vec4 coarser = sample_mip(sampler, mip + 1, uv);
    return glm::mix(finer, coarser, level - std::floor(level));
}

} // namespace meshc
