// Resampling, colour bleeding, normal maps and block compression, against plain definitions and against stb_dxt.
#include "formats/image/bleed.h"
#include "formats/image/normal_map.h"
#include "formats/image/resample.h"
#include "formats/image/texel_formats.h"
#include "formats/support/system/parallel.h"
#include "tests/unit/shapes.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <cstring>

#define STB_DXT_IMPLEMENTATION
#define STB_DXT_STATIC
#if __has_include(<stb/stb_dxt.h>)
#include <stb/stb_dxt.h>
#else
#include <stb_dxt.h>
#endif

namespace meshc::test::texels {
namespace {

using pack::TextureFormat;

std::uint8_t byte_of(double value) {
    return static_cast<std::uint8_t>(std::clamp(std::lround(value), 0L, 255L));
}

Texel texel_of(double red, double green, double blue, double alpha = 255) {
    return {byte_of(red), byte_of(green), byte_of(blue), byte_of(alpha)};
}

Texel any_texel(Random& random) {
    return texel_of(random.below(256), random.below(256), random.below(256), random.below(256));
}

Texel texel_of_normal(double x, double y, double z) {
    const double scale = 127.5 / std::sqrt(x * x + y * y + z * z);
    return texel_of(127.5 + x * scale, 127.5 + y * scale, 127.5 + z * scale);
}

template <class Paint>
Image painted(Index width, Index height, const Paint& paint) {
    Image image(width, height);
    for (Index y = 0; y < height; ++y)
        for (Index x = 0; x < width; ++x)
            image.at(x, y) = paint(x, y);
    return image;
}

Image filled(Index width, Index height, const Texel& texel) {
    return painted(width, height, [&](Index, Index) { return texel; });
}

Image noise(Index width, Index height, Random& random) {
    return painted(width, height, [&](Index, Index) { return any_texel(random); });
}

bool same_color(const Texel& a, const Texel& b) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

int largest_difference(const Image& a, const Image& b) {
    int largest = 0;
    for (std::size_t texel = 0; texel < a.texels.size(); ++texel)
        for (std::size_t channel = 0; channel < 4; ++channel)
            largest = std::max(largest, std::abs(a.texels[texel][channel] - b.texels[texel][channel]));
    return largest;
}

/// Of the channels from `first` to before `end`.
double squared_error(const Image& a, const Image& b, std::size_t first, std::size_t end) {
    double sum = 0;
    for (std::size_t texel = 0; texel < a.texels.size(); ++texel)
        for (std::size_t channel = first; channel < end; ++channel)
            sum += std::pow(a.texels[texel][channel] - b.texels[texel][channel], 2);
    return sum;
}

/// How much of a source texel lies in the box of a result texel.
double box_overlap(Index source, Index source_size, Index result, Index result_size) {
    const double scale = static_cast<double>(source_size) / result_size;
    const double center = (result + 0.5) * scale;
    const double radius = std::max(scale, 1.0) / 2;
    return std::max(std::min(source + 1.0, center + radius) - std::max<double>(source, center - radius), 0.0);
}

double decode_srgb(double byte) {
    const double value = byte / 255;
    return value <= 0.04045 ? value / 12.92 : std::pow((value + 0.055) / 1.055, 2.4);
}

double encode_srgb(double linear) {
    return 255 * (linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055);
}

Image resample_by_definition(const Image& image, Index width, Index height, bool is_color) {
    return painted(width, height, [&](Index result_x, Index result_y) {
        std::array<double, 4> sums{};
        double area = 0;
        double weights = 0;
        for (Index y = 0; y < image.height; ++y) {
            for (Index x = 0; x < image.width; ++x) {
                const double overlap =
                    box_overlap(x, image.width, result_x, width) * box_overlap(y, image.height, result_y, height);
                const Texel& texel = image.at(x, y);
                const double weight = is_color ? overlap * (texel[3] + 0.01) : overlap;
                for (std::size_t channel = 0; channel < 3; ++channel)
                    sums[channel] += weight * (is_color ? decode_srgb(texel[channel]) : texel[channel]);
                sums[3] += overlap * texel[3];
                area += overlap;
                weights += weight;
            }
        }
        const auto mean = [&](double sum) { return is_color ? encode_srgb(sum / weights) : sum / weights; };
        return texel_of(mean(sums[0]), mean(sums[1]), mean(sums[2]), sums[3] / area);
    });
}

/// The colours of the nearest visible texels within 3 along each axis.
std::vector<Texel> nearest_visible(const Image& image, int x, int y, bool wraps) {
    const auto width = static_cast<int>(image.width);
    const auto height = static_cast<int>(image.height);
    std::vector<Texel> nearest;
    int least = INT_MAX;
    for (int row = y - 3; row <= y + 3; ++row) {
        for (int column = x - 3; column <= x + 3; ++column) {
            const bool is_inside = column >= 0 && column < width && row >= 0 && row < height;
            const Texel& texel = image.at(static_cast<Index>((column + 3 * width) % width),
                                          static_cast<Index>((row + 3 * height) % height));
            const int distance = (column - x) * (column - x) + (row - y) * (row - y);
            if ((!is_inside && !wraps) || texel[3] <= 8 || distance > least)
                continue;
            if (distance < least)
                nearest.clear();
            least = distance;
            nearest.push_back(texel);
        }
    }
    return nearest;
}

bool is_bled_rightly(const Image& source, const Image& bled, Index x, Index y) {
    std::vector<Texel> nearest = nearest_visible(source, static_cast<int>(x), static_cast<int>(y), false);
    if (nearest.empty())
        nearest = nearest_visible(source, static_cast<int>(x), static_cast<int>(y), true);
    const auto matches = [&](const Texel& texel) { return same_color(texel, bled.at(x, y)); };
    const bool has_right_color = nearest.empty() || std::any_of(nearest.begin(), nearest.end(), matches);
    return has_right_color && bled.at(x, y)[3] == source.at(x, y)[3];
}

Image ripples(double slope) {
    return painted(64, 64, [slope](Index x, Index y) {
        return texel_of_normal(slope * std::sin(x * 0.4 + y * 0.1), slope * std::cos(y * 0.5), 1);
    });
}

Image through(TextureFormat format, const Image& image, Index alpha_reference = 0) {
    Bytes bytes;
    encode_mip(image, format, alpha_reference, bytes);
    return decode_mip(format, image.width, image.height, bytes.data());
}

/// As DXT5. The sides must be multiples of 4.
Image through_stb(const Image& image) {
    Bytes bytes(image.texels.size());
    unsigned char* out = bytes.data();
    for (Index top = 0; top < image.height; top += 4) {
        for (Index left = 0; left < image.width; left += 4) {
            const Image block = painted(4, 4, [&](Index x, Index y) { return image.at(left + x, top + y); });
            std::array<unsigned char, 64> texels{};
            std::memcpy(texels.data(), block.texels.data(), texels.size());
            stb_compress_dxt_block(out, texels.data(), /*alpha=*/1, STB_DXT_HIGHQUAL);
            out += 16;
        }
    }
    return decode_mip(TextureFormat::dxt5, image.width, image.height, bytes.data());
}

std::vector<std::pair<std::string, Image>> compression_samples() {
    Random random(5);
    const Image palette = noise(6, 1, random);
    const auto grain = [&](float amount) { return random.between(-amount, amount); };
    return {
        {"noise", noise(64, 64, random)},
        {"grey ramp", painted(256, 4, [](Index x, Index) { return texel_of(x, x, x, x); })},
        {"gradient",
         painted(64, 64, [](Index x, Index y) { return texel_of(4 * x, 90 + y, 200 - x - y, x * y / 8.0); })},
        {"slow gradient", painted(128, 32, [](Index x, Index y) { return texel_of(x / 3.0, 70 + y / 5.0, 99); })},
        {"pixel art", painted(64, 64, [&](Index, Index) { return palette.texels[random.below(6)]; })},
        {"normal map", ripples(0.6)},
        {"grain", painted(64, 64,
                          [&](Index x, Index y) {
                              const double light = 40 * std::sin(x * 0.1) * std::sin(y * 0.13) + grain(5);
                              return texel_of(150 + light, 110 + light + grain(2), 60 + light, 240 + light);
                          })},
    };
}

} // namespace

TEST_CASE("resample: every path follows the definition of the filter") {
    Random random(1);
    for (Index round = 0; round < 150; ++round) {
        const Index width = 1 + random.below(7);
        const Index height = 1 + random.below(7);
        const auto source_side = [&](Index side) { return round % 2 ? side << random.below(2) : 1 + random.below(15); };
        const Index source_width = source_side(width);
        Image image = noise(source_width, source_side(height), random);
        if (round % 3 == 0)
            for (Texel& texel : image.texels)
                texel[3] = random.below(8) == 0 ? 0 : 255;
        CAPTURE(round);
        const Image colors = resample_by_definition(image, width, height, true);
        CHECK(largest_difference(resample(image, width, height, TexelKind::color), colors) <= 1);
        const Image data = resample_by_definition(image, width, height, false);
        CHECK(largest_difference(resample(image, width, height, TexelKind::data), data) <= 1);
    }
}

TEST_CASE("resample: a flat image keeps its bytes") {
    int worst = 0;
    for (int value = 0; value < 256; ++value) {
        const Texel texel = texel_of(value, 255 - value, value, value);
        for (const TexelKind kind : {TexelKind::color, TexelKind::data})
            for (const Index side : {3U, 5U, 7U})
                worst = std::max(worst, largest_difference(resample(filled(6, 6, texel), side, side, kind),
                                                           filled(side, side, texel)));
    }
    CHECK(worst == 0);
}

TEST_CASE("resample: halving does not drift") {
    Random random(2);
    const Image image = noise(128, 128, random);
    const auto mean_red = [](const Image& mip) {
        double sum = 0;
        for (const Texel& texel : mip.texels)
            sum += texel[0];
        return sum / static_cast<double>(mip.texels.size());
    };
    CHECK(std::abs(mean_red(resample(image, 64, 64, TexelKind::data)) - mean_red(image)) < 0.03);
}

TEST_CASE("resample: normals are unit length, and alpha does not weight them") {
    Image image(2, 1);
    image.texels = {texel_of_normal(1, 0, 0), texel_of_normal(0, 0, 1)};
    image.texels[0][3] = 0;
    Texel halfway = texel_of_normal(1, 0, 1);
    halfway[3] = 128;
    CHECK(largest_difference(resample(image, 1, 1, TexelKind::normal), filled(1, 1, halfway)) <= 1);

    image.texels = {texel_of_normal(1, 0, 0), texel_of_normal(-1, 0, 0)};
    CHECK(resample(image, 1, 1, TexelKind::normal).texels[0] == Texel{128, 128, 255, 255});
}

TEST_CASE("resample: nearest enlargement takes the texel under each centre") {
    Random random(3);
    const Image image = noise(3, 2, random);
    constexpr std::array<Index, 8> columns = {0, 0, 0, 1, 1, 2, 2, 2};
    const Image expected = painted(8, 4, [&](Index x, Index y) { return image.at(columns[x], y / 2); });
    CHECK(resample_nearest(image, 8, 4).texels == expected.texels);
}

TEST_CASE("bleed: clear texels take the nearest visible colour, from their own side first") {
    Random random(4);
    for (const Index width : {1U, 2U, 5U, 31U, 32U, 33U, 34U, 35U, 64U, 70U}) {
        for (const Index height : {1U, 2U, 4U, 9U, 14U}) {
            Image source = noise(width, height, random);
            const Index rarity = 2 << random.below(6);
            for (Texel& texel : source.texels)
                texel[3] = byte_of(random.below(rarity) == 0 ? 9 + random.below(247) : random.below(9));
            Image bled = source;
            bleed_colors(bled);
            Index wrong = 0;
            for (Index y = 0; y < height; ++y)
                for (Index x = 0; x < width; ++x)
                    wrong += is_bled_rightly(source, bled, x, y) ? 0 : 1;
            CAPTURE(width);
            CAPTURE(height);
            CHECK(wrong == 0);
        }
    }
}

TEST_CASE("bleed: no junk is left far from what is visible, unless nothing is") {
    Random random(5);
    Image image = noise(101, 39, random);
    for (Texel& texel : image.texels)
        texel[3] = 8;
    const Image junk = image;
    bleed_colors(image);
    CHECK(image.texels == junk.texels);

    const Texel orange = {250, 120, 10, 9};
    image.at(17, 21) = orange;
    bleed_colors(image);
    CHECK(
        std::all_of(image.texels.begin(), image.texels.end(), [&](Texel texel) { return same_color(texel, orange); }));
}

TEST_CASE("normal map: green is flipped, slopes are scaled, and alpha is kept") {
    const auto adjusted = [](bool flips_green, float scale, const Texel& texel) {
        Image image = filled(9, 1, texel);
        adjust_normals(flips_green, scale, image);
        return image;
    };
    CHECK(adjusted(true, 1, {10, 20, 30, 40}).texels == filled(9, 1, {10, 235, 30, 40}).texels);
    Texel tilted = texel_of_normal(0.3, 0.4, 1);
    tilted[3] = 77;
    for (const float scale : {0.0F, 0.5F, 2.0F, -1.0F, 1e30F}) {
        Texel expected = texel_of_normal(0.3 * scale, -0.4 * scale, 1);
        expected[3] = 77;
        CHECK(largest_difference(adjusted(true, scale, tilted), filled(9, 1, expected)) <= 1);
    }
}

TEST_CASE("normal map: it is recognised through noise and on any background") {
    CHECK(looks_like_normal_map(filled(1, 1, {128, 128, 255, 255})));
    CHECK(looks_like_normal_map(filled(4, 4, {128, 128, 255, 0})));
    CHECK(looks_like_normal_map(ripples(2)));
    Random random(6);
    const Image normals = ripples(0.5);
    for (const Texel& background : {Texel{0, 0, 0, 255}, Texel{128, 128, 128, 255}, Texel{255, 0, 0, 0}}) {
        CHECK(looks_like_normal_map(painted(256, 64, [&](Index x, Index y) {
            const Texel texel = x < 64 ? normals.at(x, y) : background;
            const auto noisy = [&](std::size_t channel) {
                return random.between(-5, 5) + static_cast<float>(texel[channel]);
            };
            return texel_of(noisy(0), noisy(1), noisy(2), texel[3]);
        })));
    }
}

TEST_CASE("normal map: height maps and pictures are not taken for one") {
    Random random(7);
    CHECK_FALSE(looks_like_normal_map(noise(64, 64, random)));
    CHECK_FALSE(looks_like_normal_map(filled(8, 8, {128, 128, 128, 255})));
    CHECK_FALSE(looks_like_normal_map(filled(8, 8, {110, 180, 240, 255}))); // Sky blue is near unit length.
    for (const Vec3 tint : {Vec3(1), Vec3(1, 0.8F, 0.6F), Vec3(0.8F, 0.8F, 1), Vec3(0.5F, 0.5F, 1), Vec3(0, 0, 1)}) {
        CHECK_FALSE(looks_like_normal_map(painted(64, 64, [&](Index, Index) {
            const Vec3 color = tint * random.between(0, 255);
            return texel_of(color.r, color.g, color.b);
        })));
    }
}

TEST_CASE("dxt: PSNR is within 0.2 dB of stb_dxt's, or better") {
    const double allowance = std::pow(10, 0.2 / 10);
    for (const auto& sample : compression_samples()) {
        CAPTURE(sample.first);
        const Image& image = sample.second;
        const Image theirs = through_stb(image);
        const double color_limit = allowance * squared_error(image, theirs, 0, 3);
        CHECK(squared_error(image, through(TextureFormat::dxt1, image), 0, 3) <= color_limit);
        const Image ours = through(TextureFormat::dxt5, image);
        CHECK(squared_error(image, ours, 0, 3) <= color_limit);
        CHECK(squared_error(image, ours, 3, 4) <= allowance * squared_error(image, theirs, 3, 4));
    }
}

TEST_CASE("dxt: every flat block is as exact as stb_dxt's") {
    for (int value = 0; value < 256; ++value) {
        const Image image = filled(4, 4, texel_of(value, value, 255 - value, value));
        const Image ours = through(TextureFormat::dxt5, image);
        const Image theirs = through_stb(image);
        for (std::size_t channel = 0; channel < 4; ++channel)
            CHECK(squared_error(image, ours, channel, channel + 1) <=
                  squared_error(image, theirs, channel, channel + 1));
    }
}

TEST_CASE("dxt: clear and opaque texels stay so, at any size") {
    Random random(8);
    for (Index side = 1; side < 30; ++side) {
        Image image = noise(side, 30 - side, random);
        for (Texel& texel : image.texels)
            texel[3] = byte_of(random.between(-150, 400));
        const Index reference = random.below(256);
        const Image one_bit = through(TextureFormat::dxt1, image, reference);
        const Image blended = through(TextureFormat::dxt5, image);
        Index wrong = 0;
        for (std::size_t texel = 0; texel < image.texels.size(); ++texel) {
            const Index alpha = image.texels[texel][3];
            wrong += one_bit.texels[texel][3] != (alpha < reference ? 0 : 255) ? 1 : 0;
            wrong += alpha % 255 == 0 && blended.texels[texel][3] != alpha ? 1 : 0;
        }
        CHECK(wrong == 0);
    }
}

TEST_CASE("dxt: a cut-out's endpoints are fitted to its visible texels alone") {
    // Two 5:6:5 colours and their mean, which one palette of three holds exactly.
    const std::array<Texel, 3> colors = {texel_of(0, 0, 255), texel_of(66, 65, 173), texel_of(132, 130, 90)};
    Random random(9);
    Image image = noise(32, 32, random);
    Image expected = filled(32, 32, {0, 0, 0, 0});
    for (Index texel = 0; texel < image.texels.size(); ++texel) {
        image.texels[texel][3] = 0;
        if (texel % 4 < 3)
            image.texels[texel] = expected.texels[texel] = colors[(texel % 4 + texel / 32) % 3];
    }
    CHECK(largest_difference(through(TextureFormat::dxt1, image, 128), expected) <= 1);
}

TEST_CASE("dxt: a block's bytes do not depend on the blocks that are fitted with it") {
    Random random(10);
    const Image image = noise(4, 4 * 40, random);
    Bytes together;
    encode_mip(image, TextureFormat::dxt1, 16, together);
    Bytes alone;
    for (Index top = 0; top < image.height; top += 4)
        encode_mip(painted(4, 4, [&](Index x, Index y) { return image.at(x, top + y); }), TextureFormat::dxt1, 16,
                   alone);
    CHECK(together == alone);
}

TEST_CASE("texels: bands of rows join up, on any number of threads") {
    // The image is tall enough for several tasks, and repeats every 12 rows, so each result must repeat too.
    Random random(11);
    Image tile = noise(64, 12, random);
    for (Texel& texel : tile.texels)
        texel[3] = random.below(4) == 0 ? 255 : 0;
    Image image = painted(64, 12 * 360, [&](Index x, Index y) { return tile.at(x, y % 12); });
    const auto repeats = [](const Image& result, Index period) {
        const auto step = static_cast<std::ptrdiff_t>(period) * result.width; // The first and last periods may differ.
        return std::equal(result.texels.begin() + step, result.texels.end() - 2 * step,
                          result.texels.begin() + 2 * step);
    };
    const ThreadBudget budget(3);
    CHECK(repeats(resample(image, 32, 6 * 360, TexelKind::color), 6));
    CHECK(repeats(resample(image, 9, 7 * 360, TexelKind::normal), 7));
    CHECK(repeats(through(TextureFormat::dxt1, image, 128), 12));
    bleed_colors(image);
    CHECK(repeats(image, 12));
}

TEST_CASE("texels: the 32-bit formats hold blue first") {
    Bytes bytes;
    encode_mip(filled(1, 1, {1, 2, 3, 4}), TextureFormat::a8r8g8b8, 0, bytes);
    CHECK(bytes == Bytes{3, 2, 1, 4});
    CHECK(decode_mip(TextureFormat::a8r8g8b8, 1, 1, bytes.data()).texels[0] == Texel{1, 2, 3, 4});
    CHECK(decode_mip(TextureFormat::x8r8g8b8, 1, 1, bytes.data()).texels[0] == Texel{1, 2, 3, 255});
}

} // namespace meshc::test::texels
