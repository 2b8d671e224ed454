// A DXT block covers 4 by 4 texels: two 5:6:5 colours, then a 2-bit index for each texel into a palette interpolated
// between them. DXT3 and DXT5 put 8 bytes of alpha before that.
#include "formats/image/texel_formats.h"

#include "formats/pack/d3d9_rules.h"
#include "formats/support/assert.h"
#include "formats/support/system/parallel.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#define STB_DXT_IMPLEMENTATION
#define STB_DXT_STATIC
#include <stb_dxt.h>

namespace meshc {
namespace {

using pack::dxt3_format;
using pack::TextureFormat;

constexpr Index block_side = 4;
constexpr Index texels_per_block = block_side * block_side;

/// Row by row, from the top.
using Block = std::array<Texel, texels_per_block>;
using Palette = std::array<Texel, 4>;

/// The last 8 bytes of a block.
struct ColorBlock {
    std::array<std::uint16_t, 2> endpoints;
    std::uint32_t indices; ///< The first texel's is in the lowest bits.
};
static_assert(sizeof(ColorBlock) == 8);

constexpr unsigned color_index_bits = 2;
/// In the three-colour mode of DXT1.
constexpr unsigned transparent_index = 3;

bool is_block_compressed(TextureFormat format) {
    return format != TextureFormat::a8r8g8b8 && format != TextureFormat::x8r8g8b8;
}

std::size_t bytes_per_block(TextureFormat format) {
    return format == TextureFormat::dxt1 ? 8 : 16;
}

/// The `count` bits of `value` from bit `first` up.
unsigned bit_field(std::uint64_t value, unsigned first, unsigned count) {
    return static_cast<unsigned>(value >> first) & ((1U << count) - 1);
}

/// Widens a value of 4 to 8 bits by repeating its high bits, so that the largest becomes 255.
std::uint8_t widen_to_byte(unsigned value, unsigned bits) {
    return static_cast<std::uint8_t>((value << (8 - bits)) | (value >> (2 * bits - 8)));
}

Texel decode_565(std::uint16_t color) {
    const std::uint8_t red = widen_to_byte(bit_field(color, 11, 5), 5);
    const std::uint8_t green = widen_to_byte(bit_field(color, 5, 6), 6);
    const std::uint8_t blue = widen_to_byte(bit_field(color, 0, 5), 5);
    return {red, green, blue, 255};
}

/// The value `step / steps` of the way from `from` to `to`, rounded down.
std::uint8_t interpolate(unsigned from, unsigned to, unsigned step, unsigned steps) {
    return static_cast<std::uint8_t>((from * (steps - step) + to * step) / steps);
}

/// The two endpoints, then the colours between them.
Palette palette_of(const ColorBlock& block, bool is_dxt1) {
    Palette palette{};
    palette[0] = decode_565(block.endpoints[0]);
    palette[1] = decode_565(block.endpoints[1]);
    // In DXT1 alone, endpoints in increasing order give three colours and transparent black.
    const bool has_three_colors = is_dxt1 && block.endpoints[0] <= block.endpoints[1];
    const unsigned steps = has_three_colors ? 2 : 3;
    for (unsigned step = 1; step < steps; ++step)
        for (std::size_t channel = 0; channel < 4; ++channel)
            palette[1 + step][channel] = interpolate(palette[0][channel], palette[1][channel], step, steps);
    return palette;
}

/// DXT3 has 4 bits of alpha for each texel.
std::uint8_t decode_dxt3_alpha(std::uint64_t alpha_block, unsigned texel) {
    return widen_to_byte(bit_field(alpha_block, 4 * texel, 4), 4);
}

/// DXT5 has two 8-bit endpoints, then a 3-bit index for each texel.
std::uint8_t decode_dxt5_alpha(std::uint64_t alpha_block, unsigned texel) {
    const auto first = static_cast<std::uint8_t>(bit_field(alpha_block, 0, 8));
    const auto second = static_cast<std::uint8_t>(bit_field(alpha_block, 8, 8));
    const unsigned index = bit_field(alpha_block, 16 + 3 * texel, 3);
    if (index == 0)
        return first;
    if (index == 1)
        return second;
    if (first > second)
        return interpolate(first, second, index - 1, 7);

    // Endpoints in increasing order give four values between them, then 0 and 255.
    if (index < 6)
        return interpolate(first, second, index - 1, 5);
    return index == 6 ? 0 : 255;
}

Block decode_block(TextureFormat format, const unsigned char* bytes) {
    ColorBlock colors;
    std::memcpy(&colors, bytes + bytes_per_block(format) - sizeof colors, sizeof colors);
    const Palette palette = palette_of(colors, format == TextureFormat::dxt1);
    Block block;
    for (unsigned texel = 0; texel < texels_per_block; ++texel)
        block[texel] = palette[bit_field(colors.indices, color_index_bits * texel, color_index_bits)];
    if (format == TextureFormat::dxt1)
        return block;

    std::uint64_t alpha_block = 0;
    std::memcpy(&alpha_block, bytes, sizeof alpha_block);
    for (unsigned texel = 0; texel < texels_per_block; ++texel) {
        if (format == dxt3_format)
            block[texel][3] = decode_dxt3_alpha(alpha_block, texel);
        else
            block[texel][3] = decode_dxt5_alpha(alpha_block, texel);
    }
    return block;
}

/// The sum of the differences in red, green and blue.
int color_distance(const Texel& a, const Texel& b) {
    return std::abs(a[0] - b[0]) + std::abs(a[1] - b[1]) + std::abs(a[2] - b[2]);
}

/// Of a palette in the three-colour mode.
unsigned nearest_opaque_index(const Palette& palette, const Texel& texel) {
    unsigned nearest = 0;
    for (unsigned index = 1; index < transparent_index; ++index)
        if (color_distance(palette[index], texel) < color_distance(palette[nearest], texel))
            nearest = index;
    return nearest;
}

/// Converts an encoded DXT1 block to the three-colour mode. It keeps the endpoints, and chooses the indices again.
void add_punch_through_alpha(const Block& block, Index alpha_reference, unsigned char* bytes) {
    ColorBlock colors;
    std::memcpy(&colors, bytes, sizeof colors);
    if (colors.endpoints[0] > colors.endpoints[1])
        std::swap(colors.endpoints[0], colors.endpoints[1]);
    const Palette palette = palette_of(colors, true);
    colors.indices = 0;
    for (unsigned texel = 0; texel < texels_per_block; ++texel) {
        const bool is_transparent = block[texel][3] < alpha_reference;
        const unsigned index = is_transparent ? transparent_index : nearest_opaque_index(palette, block[texel]);
        colors.indices |= index << (color_index_bits * texel);
    }
    std::memcpy(bytes, &colors, sizeof colors);
}

/// stb makes only opaque DXT1, so transparency is added afterwards.
void encode_dxt1_block(const Block& block, Index alpha_reference, unsigned char* bytes) {
    Block opaque = block;
    bool has_transparency = false;
    for (Texel& texel : opaque) {
        if (texel[3] < alpha_reference)
            has_transparency = true;
        texel[3] = 255;
    }
    stb_compress_dxt_block(bytes, opaque[0].data(), /*alpha=*/0, STB_DXT_HIGHQUAL);
    if (has_transparency)
        add_punch_through_alpha(block, alpha_reference, bytes);
}

/// The block whose first texel is at (left, top). Where it passes the edge of the image, the image repeats.
Block read_block(const Image& image, Index left, Index top) {
    Block block;
    for (Index y = 0; y < block_side; ++y)
        for (Index x = 0; x < block_side; ++x)
            block[y * block_side + x] = image.at((left + x) % image.width, (top + y) % image.height);
    return block;
}

/// Leaves out the texels that lie past the edge of the image.
void write_block(const Block& block, Index left, Index top, Image& image) {
    const Index width = std::min(block_side, image.width - left);
    const Index height = std::min(block_side, image.height - top);
    for (Index y = 0; y < height; ++y)
        for (Index x = 0; x < width; ++x)
            image.at(left + x, top + y) = block[y * block_side + x];
}

void encode_blocks(const Image& image, TextureFormat format, Index alpha_reference, unsigned char* bytes) {
    MESHC_ASSERT(format == TextureFormat::dxt1 || format == TextureFormat::dxt5);
    constexpr Index blocks_per_task = 1024;
    const Index columns = (image.width + block_side - 1) / block_side;
    const Index rows = (image.height + block_side - 1) / block_side;
    const Index block_count = columns * rows;
    const Index task_count = (block_count + blocks_per_task - 1) / blocks_per_task;
    parallel_tasks(task_count, [&](Index task) {
        const Index begin = task * blocks_per_task;
        const Index end = std::min(block_count, begin + blocks_per_task);
        for (Index number = begin; number < end; ++number) {
            const Index left = number % columns * block_side;
            const Index top = number / columns * block_side;
            const Block block = read_block(image, left, top);
            unsigned char* const out = bytes + number * bytes_per_block(format);
            if (format == TextureFormat::dxt1)
                encode_dxt1_block(block, alpha_reference, out);
            else
                stb_compress_dxt_block(out, block[0].data(), /*alpha=*/1, STB_DXT_HIGHQUAL);
        }
    });
}

void decode_blocks(TextureFormat format, const unsigned char* bytes, Image& image) {
    for (Index top = 0; top < image.height; top += block_side) {
        for (Index left = 0; left < image.width; left += block_side) {
            write_block(decode_block(format, bytes), left, top, image);
            bytes += bytes_per_block(format);
        }
    }
}

/// A8R8G8B8 and X8R8G8B8 have the bytes blue, green, red and alpha.
void encode_bgra(const Image& image, unsigned char* bytes) {
    parallel_for(image.texels.size(), [&](std::size_t index) {
        const auto [red, green, blue, alpha] = image.texels[index];
        const Texel bgra = {blue, green, red, alpha};
        std::memcpy(bytes + index * sizeof bgra, bgra.data(), sizeof bgra);
    });
}

void decode_bgra(TextureFormat format, const unsigned char* bytes, Image& image) {
    for (Texel& texel : image.texels) {
        const std::uint8_t alpha = format == TextureFormat::a8r8g8b8 ? bytes[3] : 255;
        texel = {bytes[2], bytes[1], bytes[0], alpha};
        bytes += sizeof texel;
    }
}

} // namespace

void encode_mip(const Image& image, TextureFormat format, Index alpha_reference, Bytes& out) {
    const std::size_t start = out.size();
    out.resize(start + chain_size(format, image.width, image.height, 1));
    if (is_block_compressed(format))
        encode_blocks(image, format, alpha_reference, out.data() + start);
    else
        encode_bgra(image, out.data() + start);
}

Image decode_mip(TextureFormat format, Index width, Index height, const unsigned char* bytes) {
    Image image(width, height);
    if (is_block_compressed(format))
        decode_blocks(format, bytes, image);
    else
        decode_bgra(format, bytes, image);
    return image;
}

} // namespace meshc
