// Blocks of one colour are written at once, from a table. The others are queued until there are enough to fit together.
#include "formats/image/dxt_encode.h"

#include "formats/image/dxt_alpha.h"
#include "formats/image/dxt_fit.h"
#include "formats/image/dxt_flat.h"
#include "formats/image/row_tasks.h"
#include "formats/support/assert.h"

namespace meshc::dxt {
namespace {

/// The steps between the endpoints of the two kinds of palette.
constexpr unsigned four_color_steps = 3;
constexpr unsigned three_color_steps = 2;

/// The low bit of every texel's index. Times a value from 0 to 3, it gives each texel that value.
constexpr std::uint32_t every_texel = 0x55555555;
/// In a palette of three colours.
constexpr std::uint32_t transparent_index = 3;

/// The endpoints must decrease. Steps 0 to 3 have the indices 0, 2, 3 and 1.
ColorBlock four_color_block(ColorLine line) {
    if (line.first == line.last) // DXT1 takes this for three colours, so only an endpoint is safe.
        return {.endpoints = {line.first, line.last}, .indices = 0};
    const std::uint32_t steps = line.first > line.last ? line.steps : ~line.steps;
    const std::uint32_t low = steps & every_texel;
    const std::uint32_t high = (steps >> 1) & every_texel;
    return {.endpoints = {std::max(line.first, line.last), std::min(line.first, line.last)},
            .indices = high | ((low ^ high) << 1)};
}

/// The endpoints must not decrease. Steps 0 to 2 have the indices 0, 2 and 1.
ColorBlock three_color_block(ColorLine line, std::uint32_t transparent_indices) {
    const std::uint32_t steps = line.first <= line.last ? line.steps : three_color_steps * every_texel - line.steps;
    const std::uint32_t low = steps & every_texel;
    const std::uint32_t high = (steps >> 1) & every_texel;
    return {.endpoints = {std::min(line.first, line.last), std::max(line.first, line.last)},
            .indices = high | (low << 1) | transparent_indices};
}

void write_colors(const ColorBlock& block, unsigned char* out) {
    std::memcpy(out, &block, sizeof block);
}

/// Gathers the blocks of one kind of palette, and writes them a batch at a time.
class ColorQueue {
public:
    explicit ColorQueue(unsigned steps) : steps_(steps) {
        for (Lanes<PackedTexel>& texels : batch_)
            texels.fill(packed_alpha_mask); // A lane that is never used must still be valid.
    }

    /// The transparent texels must have an alpha of 0, and no others.
    void add(const Block& block, std::uint32_t transparent_indices, unsigned char* out) {
        const Index lane = count_++;
        for (unsigned texel = 0; texel < texels_per_block; ++texel)
            batch_[texel][lane] = block[texel];
        transparent_indices_[lane] = transparent_indices;
        outputs_[lane] = out;
        if (count_ == lane_count)
            flush();
    }

    void flush() {
        if (count_ == 0)
            return;
        const Lanes<ColorLine> lines = fit_color_lines(batch_, steps_);
        for (Index lane = 0; lane < count_; ++lane) {
            if (steps_ == four_color_steps)
                write_colors(four_color_block(lines[lane]), outputs_[lane]);
            else
                write_colors(three_color_block(lines[lane], transparent_indices_[lane]), outputs_[lane]);
        }
        count_ = 0;
    }

private:
    unsigned steps_;
    Index count_ = 0;
    BlockBatch batch_;
    Lanes<std::uint32_t> transparent_indices_{};
    Lanes<unsigned char*> outputs_{};
};

/// The bits in which some texel differs from the first.
PackedTexel varying_bits(const Block& block) {
    PackedTexel bits = 0;
    for (const PackedTexel texel : block)
        bits |= texel ^ block[0];
    return bits;
}

/// Writes blocks, some of them only when `finish` is called.
class BlockEncoder {
public:
    void add_dxt1(const Block& block, Index alpha_reference, unsigned char* out) {
        const PackedTexel varying = varying_bits(block);
        if (texel_alpha(varying) != 0)
            add_cut_out(block, varying, alpha_reference, out);
        else if (texel_alpha(block[0]) < alpha_reference)
            write_colors(transparent_block, out);
        else
            add_opaque(block, varying, out);
    }

    void add_dxt5(const Block& block, unsigned char* out) {
        const PackedTexel varying = varying_bits(block);
        const auto first = static_cast<std::uint8_t>(texel_alpha(block[0]));
        const AlphaBlock alpha = texel_alpha(varying) == 0 ? alpha_endpoints(first, first) : encode_alpha(block);
        std::memcpy(out, &alpha, sizeof alpha);
        add_opaque(block, varying, out + sizeof alpha);
    }

    void finish() {
        opaque_.flush();
        cut_out_.flush();
    }

private:
    static constexpr ColorBlock transparent_block = {.endpoints = {0, 0}, .indices = transparent_index * every_texel};

    ColorLine flat_line(PackedTexel color) const {
        const FlatEndpoints& red = flat_table_[0][texel_channel(color, 0)];
        const FlatEndpoints& green = flat_table_[1][texel_channel(color, 1)];
        const FlatEndpoints& blue = flat_table_[2][texel_channel(color, 2)];
        return {.first = pack_endpoint(red.first, green.first, blue.first),
                .last = pack_endpoint(red.second, green.second, blue.second),
                .steps = every_texel};
    }

    /// Ignores alpha.
    void add_opaque(const Block& block, PackedTexel varying, unsigned char* out) {
        if ((varying & packed_color_mask) == 0) {
            write_colors(four_color_block(flat_line(block[0])), out);
            return;
        }
        Block opaque;
        for (unsigned texel = 0; texel < texels_per_block; ++texel)
            opaque[texel] = block[texel] | packed_alpha_mask;
        opaque_.add(opaque, 0, out);
    }

    void add_cut_out(const Block& block, PackedTexel varying, Index alpha_reference, unsigned char* out) {
        Block masked;
        std::uint32_t transparent_indices = 0;
        for (unsigned texel = 0; texel < texels_per_block; ++texel) {
            const bool is_transparent = texel_alpha(block[texel]) < alpha_reference;
            masked[texel] = is_transparent ? 0 : block[texel] | packed_alpha_mask;
            transparent_indices |= (is_transparent ? transparent_index : 0) << (color_index_bits * texel);
        }
        if (transparent_indices == 0)
            add_opaque(block, varying, out);
        else if (transparent_indices == transparent_block.indices)
            write_colors(transparent_block, out);
        else
            cut_out_.add(masked, transparent_indices, out);
    }

    const FlatTable& flat_table_ = flat_table(four_color_steps);
    ColorQueue opaque_{four_color_steps};
    ColorQueue cut_out_{three_color_steps};
};

/// The block whose first texel is at (left, top). Where it passes the edge of the image, its own texels repeat.
Block read_block(const Image& image, Index left, Index top) {
    const Index width = std::min(block_side, image.width - left);
    const Index height = std::min(block_side, image.height - top);
    Block block;
    if (width == block_side && height == block_side) {
        for (Index y = 0; y < block_side; ++y)
            std::memcpy(&block[y * block_side], &image.at(left, top + y), block_side * sizeof(Texel));
        return block;
    }
    for (Index y = 0; y < block_side; ++y)
        for (Index x = 0; x < block_side; ++x)
            block[y * block_side + x] = load_texel(image.at(left + x % width, top + y % height));
    return block;
}

} // namespace

void encode_blocks(const Image& image, pack::TextureFormat format, Index alpha_reference, unsigned char* bytes) {
    MESHC_ASSERT(format == pack::TextureFormat::dxt1 || format == pack::TextureFormat::dxt5);
    const Index columns = blocks_along(image.width);
    parallel_rows(blocks_along(image.height), columns * texels_per_block, [&](Index begin, Index end) {
        BlockEncoder encoder;
        unsigned char* out = bytes + bytes_per_block(format) * columns * begin;
        for (Index row = begin; row < end; ++row) {
            for (Index column = 0; column < columns; ++column) {
                const Block block = read_block(image, column * block_side, row * block_side);
                if (format == pack::TextureFormat::dxt1)
                    encoder.add_dxt1(block, alpha_reference, out);
                else
                    encoder.add_dxt5(block, out);
                out += bytes_per_block(format);
            }
        }
        encoder.finish();
    });
}

} // namespace meshc::dxt
