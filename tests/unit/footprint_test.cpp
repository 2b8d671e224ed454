// The counts of texels under a triangle, against a loop over every texel.
#include "lib/compile/textures/footprint.h"
#include "tests/unit/shapes.h"

namespace meshc::test {
namespace {

using pack::Wrap;

constexpr std::array all_wraps = {Wrap::repeat, Wrap::mirror, Wrap::clamp};

Image image_with_holes(Index width, Index height, Random& random) {
    Image image(width, height);
    for (Texel& texel : image.texels)
        texel = {0, 0, 0, static_cast<std::uint8_t>(random.below(40) == 0 ? 0 : 255)};
    image.texels[0][3] = 0;
    return image;
}

Index sampled_texel(int number, Index size, Wrap wrap) {
    const auto period = static_cast<int>(size);
    if (wrap == Wrap::clamp)
        return static_cast<Index>(std::clamp(number, 0, period - 1));
    const int place = (number + 1000 * period) % (2 * period);
    if (place < period)
        return static_cast<Index>(place);
    return static_cast<Index>(wrap == Wrap::repeat ? place - period : 2 * period - 1 - place);
}

bool holds_point(const TexelTriangle& triangle, glm::dvec2 point) {
    int left_turns = 0;
    for (std::size_t corner = 0; corner < 3; ++corner) {
        const glm::dvec2 edge = triangle[(corner + 1) % 3] - triangle[corner];
        const glm::dvec2 offset = point - triangle[corner];
        left_turns += edge.x * offset.y > edge.y * offset.x ? 1 : 0;
    }
    return left_turns == 0 || left_turns == 3;
}

/// The triangle must lie within `reach` texels of `center`.
AlphaCounts count_one_by_one(const Image& image, const WrappedAlpha& alpha, const TexelTriangle& triangle,
                             glm::ivec2 center, int reach) {
    AlphaCounts counts;
    for (int y = center.y - reach; y <= center.y + reach; ++y) {
        for (int x = center.x - reach; x <= center.x + reach; ++x) {
            if (!holds_point(triangle, {x + 0.5, y + 0.5}))
                continue;
            const Texel& texel =
                image.at(sampled_texel(x, image.width, alpha.wrap_u), sampled_texel(y, image.height, alpha.wrap_v));
            ++(texel[3] == 0 ? counts.clear : counts.opaque);
        }
    }
    return counts;
}

} // namespace

TEST_CASE("footprint: the texels are those whose centres the triangle covers, under each wrap mode") {
    constexpr int reach = 20;
    Random random(1);
    for (const Index width : {1U, 37U, 64U, 130U}) {
        const Image image = image_with_holes(width, 70, random);
        const AlphaMap map = map_alpha(image);
        for (int trial = 0; trial < 90; ++trial) {
            const WrappedAlpha alpha{&map, all_wraps[trial % 3], all_wraps[trial / 3 % 3]};
            const glm::ivec2 center = glm::ivec2{random.below(600), random.below(400)} - 200;
            TexelTriangle triangle = {glm::dvec2(-14, -12), glm::dvec2(14, -8), glm::dvec2(0, 14)};
            for (glm::dvec2& corner : triangle)
                corner += glm::dvec2(center) + glm::dvec2{random.between(-5, 5), random.between(-5, 5)};

            const AlphaCounts expected = count_one_by_one(image, alpha, triangle, center, reach);
            const AlphaCounts counts = count_texels(alpha, triangle);
            REQUIRE(counts.clear == expected.clear);
            REQUIRE(counts.opaque == expected.opaque);
            REQUIRE((count_texels_around(alpha, triangle).clear > 0 || expected.clear == 0));
        }
    }
}

TEST_CASE("footprint: a triangle of any size, anywhere, has a texel") {
    Random random(2);
    const AlphaMap map = map_alpha(image_with_holes(70, 5, random));
    constexpr std::array coordinates = {0.0F, 1e-30F, 0.5F, 1.0F, -1.0F, 1000.25F, -3e7F, 1e18F, -1e18F};
    const auto any_uv = [&] { return Vec2{coordinates[random.below(9)], coordinates[random.below(9)]}; };
    for (int trial = 0; trial < 2000; ++trial) {
        const WrappedAlpha alpha{&map, all_wraps[trial % 3], all_wraps[trial / 3 % 3]};
        const TexelTriangle triangle = to_texels({any_uv(), any_uv(), any_uv()}, map.width, map.height);
        for (const AlphaCounts counts :
             {count_texels(alpha, triangle), count_texels(alpha, without_border(triangle), 16),
              count_texels_around(alpha, triangle)}) {
            REQUIRE(counts.total() > 0);
            REQUIRE(std::min(counts.clear, counts.opaque) >= 0);
        }
    }
}

} // namespace meshc::test
