#include "formats/image/dxt_decode.h"

#include "formats/image/dxt_block.h"
#include "formats/image/row_tasks.h"
#include "formats/pack/d3d9_rules.h"

#include <algorithm>

namespace meshc::dxt {
namespace {

using ColorPalette = std::array<PackedTexel, 4>;

/// The `count` bits of `value` from bit `first` up.
unsigned bit_field(std::uint64_t value, unsigned first, unsigned count) {
    return static_cast<unsigned>(value >> first) & ((1U << count) - 1);
}

PackedTexel decode_endpoint(std::uint16_t endpoint) {
    const auto channel = [endpoint](unsigned number) {
        const unsigned bits = endpoint_bits[number];
        return widen_to_byte(bit_field(endpoint, endpoint_shifts[number], bits), bits);
    };
    return pack_texel(channel(0), channel(1), channel(2), 255);
}

PackedTexel interpolate_colors(PackedTexel from, PackedTexel to, unsigned step, unsigned steps) {
    const auto channel = [=](unsigned number) {
        return interpolate(texel_channel(from, number), texel_channel(to, number), step, steps);
    };
    return pack_texel(channel(0), channel(1), channel(2), 255);
}

ColorPalette color_palette(const ColorBlock& block, bool is_dxt1) {
    const PackedTexel first = decode_endpoint(block.endpoints[0]);
    const PackedTexel second = decode_endpoint(block.endpoints[1]);
    if (is_dxt1 && block.endpoints[0] <= block.endpoints[1])
        return {first, second, interpolate_colors(first, second, 1, 2), 0};
    return {first, second, interpolate_colors(first, second, 1, 3), interpolate_colors(first, second, 2, 3)};
}

/// Where a block's texels go.
struct BlockTarget {
    Texel* first;
    std::size_t row_pitch; ///< In texels.

    Texel& operator[](unsigned texel) const { return first[texel / block_side * row_pitch + texel % block_side]; }
};

/// DXT3 has 4 bits of alpha for each texel.
void decode_dxt3_alpha(std::uint64_t block, BlockTarget target) {
    for (unsigned texel = 0; texel < texels_per_block; ++texel)
        target[texel][3] = static_cast<std::uint8_t>(widen_to_byte(bit_field(block, 4 * texel, 4), 4));
}

/// The target must be opaque.
void decode_dxt5_alpha(AlphaBlock block, BlockTarget target) {
    const auto first = static_cast<std::uint8_t>(bit_field(block, 0, 8));
    const auto second = static_cast<std::uint8_t>(bit_field(block, 8, 8));
    const std::uint64_t indices = block >> first_alpha_index_bit;
    if (first == 255 && indices == 0)
        return;
    const AlphaPalette palette = indices == 0 ? AlphaPalette{first} : alpha_palette(first, second);
    for (unsigned texel = 0; texel < texels_per_block; ++texel)
        target[texel][3] = palette[bit_field(indices, alpha_index_bits * texel, alpha_index_bits)];
}

void decode_block(pack::TextureFormat format, const unsigned char* bytes, BlockTarget target) {
    const bool is_dxt1 = format == pack::TextureFormat::dxt1;
    ColorBlock colors;
    std::memcpy(&colors, bytes + bytes_per_block(format) - sizeof colors, sizeof colors);
    const ColorPalette palette = color_palette(colors, is_dxt1);
    for (unsigned texel = 0; texel < texels_per_block; ++texel)
        store_texel(palette[bit_field(colors.indices, color_index_bits * texel, color_index_bits)], target[texel]);
    if (is_dxt1)
        return;

    std::uint64_t alpha = 0;
    std::memcpy(&alpha, bytes, sizeof alpha);
    if (format == pack::dxt3_format)
        decode_dxt3_alpha(alpha, target);
    else
        decode_dxt5_alpha(alpha, target);
}

/// Leaves out the texels that lie past the edge of the image.
void decode_block_at(pack::TextureFormat format, const unsigned char* bytes, Index left, Index top, Image& image) {
    const Index width = std::min(block_side, image.width - left);
    const Index height = std::min(block_side, image.height - top);
    if (width == block_side && height == block_side) {
        decode_block(format, bytes, {.first = &image.at(left, top), .row_pitch = image.width});
        return;
    }
    std::array<Texel, texels_per_block> texels;
    decode_block(format, bytes, {.first = texels.data(), .row_pitch = block_side});
    for (Index y = 0; y < height; ++y)
        std::copy_n(&texels[y * block_side], width, &image.at(left, top + y));
}

} // namespace

void decode_blocks(pack::TextureFormat format, const unsigned char* bytes, Image& image) {
    const Index columns = blocks_along(image.width);
    parallel_rows(blocks_along(image.height), columns * texels_per_block, [&](Index begin, Index end) {
        const unsigned char* block = bytes + bytes_per_block(format) * columns * begin;
        for (Index row = begin; row < end; ++row) {
            for (Index column = 0; column < columns; ++column) {
                decode_block_at(format, block, column * block_side, row * block_side, image);
                block += bytes_per_block(format);
            }
        }
    });
}

} // namespace meshc::dxt
