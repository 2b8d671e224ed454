// A DXT block covers 4 by 4 texels: two 5:6:5 colours, then 2 bits a texel that pick from a palette between them.
// DXT3 and DXT5 put 8 bytes of alpha before that.
#include "formats/image/texel_formats.h"

#include "formats/pack/d3d9_rules.h"
#include "formats/support/system/parallel.h"

#include <cstring>

#define STB_DXT_IMPLEMENTATION
#define STB_DXT_STATIC
#include <stb_dxt.h>

namespace meshc {
namespace {

using pack::dxt3_format;
using pack::TextureFormat;
using Block = std::array<Texel, 16>;

struct ColorBlock {
    std::array<std::uint16_t, 2> ends;
    std::uint32_t picks;
};

bool has_blocks(TextureFormat format) {
    return format != TextureFormat::a8r8g8b8 && format != TextureFormat::x8r8g8b8;
}

std::size_t block_size(TextureFormat format) {
    return format == TextureFormat::dxt1 ? 8 : 16;
}

std::uint8_t mix(unsigned a, unsigned b, unsigned steps_to_b, unsigned steps) {
    return static_cast<std::uint8_t>((a * (steps - steps_to_b) + b * steps_to_b) / steps);
}

/// In DXT1 alone, ends in rising order give three colours and a clear one.
std::array<Texel, 4> palette_of(const ColorBlock& block, bool is_dxt1) {
    std::array<Texel, 4> palette{};
    for (std::size_t end = 0; end < 2; ++end) {
        const unsigned red = block.ends[end] >> 11, green = block.ends[end] >> 5 & 63, blue = block.ends[end] & 31;
        palette[end] = {static_cast<std::uint8_t>(red << 3 | red >> 2),
                        static_cast<std::uint8_t>(green << 2 | green >> 4),
                        static_cast<std::uint8_t>(blue << 3 | blue >> 2), 255};
    }
    const unsigned steps = is_dxt1 && block.ends[0] <= block.ends[1] ? 2 : 3;
    for (unsigned step = 1; step < steps; ++step)
        for (std::size_t component = 0; component < 4; ++component)
            palette[1 + step][component] = mix(palette[0][component], palette[1][component], step, steps);
    return palette;
}

std::uint8_t decode_alpha(TextureFormat format, std::uint64_t bits, unsigned texel) {
    if (format == dxt3_format)
        return static_cast<std::uint8_t>((bits >> 4 * texel & 15) * 17);
    const unsigned first = bits & 255, second = bits >> 8 & 255, pick = bits >> (16 + 3 * texel) & 7;
    if (pick < 2)
        return static_cast<std::uint8_t>(pick == 0 ? first : second);
    if (first > second)
        return mix(first, second, pick - 1, 7);
    return pick < 6 ? mix(first, second, pick - 1, 5) : pick == 6 ? 0 : 255;
}

Block decode_block(TextureFormat format, const unsigned char* bytes) {
    ColorBlock colors;
    std::uint64_t alphas = 0;
    std::memcpy(&colors, bytes + block_size(format) - 8, 8);
    std::memcpy(&alphas, bytes, 8);
    const std::array<Texel, 4> palette = palette_of(colors, format == TextureFormat::dxt1);
    Block block;
    for (unsigned texel = 0; texel < 16; ++texel) {
        block[texel] = palette[colors.picks >> 2 * texel & 3];
        if (format != TextureFormat::dxt1)
            block[texel][3] = decode_alpha(format, alphas, texel);
    }
    return block;
}

/// stb makes only opaque DXT1, so a block with clear texels keeps its ends and picks again.
void punch_through(const Block& block, Index alpha_reference, unsigned char* bytes) {
    ColorBlock colors;
    std::memcpy(&colors, bytes, 8);
    std::sort(colors.ends.begin(), colors.ends.end());
    const std::array<Texel, 4> palette = palette_of(colors, true);
    colors.picks = 0;
    for (unsigned texel = 0; texel < 16; ++texel) {
        const auto nearer = [&](const Texel& a, const Texel& b) {
            int difference = 0;
            for (std::size_t at = 0; at < 3; ++at)
                difference += std::abs(a[at] - block[texel][at]) - std::abs(b[at] - block[texel][at]);
            return difference < 0;
        };
        const auto pick = std::min_element(palette.begin(), palette.begin() + 3, nearer) - palette.begin();
        colors.picks |= (block[texel][3] < alpha_reference ? 3U : static_cast<unsigned>(pick)) << 2 * texel;
    }
    std::memcpy(bytes, &colors, 8);
}

void encode_block(const Block& block, TextureFormat format, Index alpha_reference, unsigned char* bytes) {
    if (format == TextureFormat::dxt5)
        return stb_compress_dxt_block(bytes, block[0].data(), 1, STB_DXT_HIGHQUAL);
    Block opaque = block;
    bool has_clear = false;
    for (Texel& texel : opaque)
        has_clear |= std::exchange(texel[3], 255) < alpha_reference;
    stb_compress_dxt_block(bytes, opaque[0].data(), 0, STB_DXT_HIGHQUAL);
    if (has_clear)
        punch_through(block, alpha_reference, bytes);
}

} // namespace

void encode_mip(const Image& image, TextureFormat format, Index alpha_reference, Bytes& out) {
    const std::size_t start = out.size();
    out.resize(start + chain_size(format, image.width, image.height, 1));
    if (!has_blocks(format)) {
        parallel_for(image.texels.size(), [&](std::size_t at) {
            const auto [red, green, blue, alpha] = image.texels[at];
            std::memcpy(&out[start + 4 * at], Texel{blue, green, red, alpha}.data(), 4);
        });
        return;
    }
    constexpr Index blocks_a_task = 1024;
    const Index across = (image.width + 3) / 4, count = across * ((image.height + 3) / 4);
    parallel_tasks((count + blocks_a_task - 1) / blocks_a_task, [&](Index task) {
        for (Index number = task * blocks_a_task; number < std::min(count, (task + 1) * blocks_a_task); ++number) {
            Block block;
            for (Index texel = 0; texel < 16; ++texel)
                block[texel] = image.at((number % across * 4 + texel % 4) % image.width,
                                        (number / across * 4 + texel / 4) % image.height);
            encode_block(block, format, alpha_reference, &out[start + number * block_size(format)]);
        }
    });
}

Image decode_mip(TextureFormat format, Index width, Index height, const unsigned char* bytes) {
    Image image(width, height);
    if (!has_blocks(format)) {
        for (Texel& texel : image.texels) {
            texel = {bytes[2], bytes[1], bytes[0], format == TextureFormat::a8r8g8b8 ? bytes[3] : std::uint8_t{255}};
            bytes += 4;
        }
        return image;
    }
    for (Index top = 0; top < height; top += 4) {
        for (Index left = 0; left < width; left += 4, bytes += block_size(format)) {
            const Block block = decode_block(format, bytes);
            for (Index texel = 0; texel < 16; ++texel)
                if (left + texel % 4 < width && top + texel / 4 < height)
                    image.at(left + texel % 4, top + texel / 4) = block[texel];
        }
    }
    return image;
}

} // namespace meshc
