#include "formats/image/texel_formats.h"

#include "formats/image/dxt_decode.h"
#include "formats/image/dxt_encode.h"
#include "formats/image/packed_texel.h"
#include "formats/pack/d3d9_rules.h"

namespace meshc {
namespace {

using pack::TextureFormat;

bool is_block_compressed(TextureFormat format) {
    return format != TextureFormat::a8r8g8b8 && format != TextureFormat::x8r8g8b8;
}

/// A8R8G8B8 and X8R8G8B8 have the bytes blue, green, red and alpha.
PackedTexel swap_red_and_blue(PackedTexel texel) {
    constexpr PackedTexel green_and_alpha = pack_texel(0, 255, 0, 255);
    return (texel & green_and_alpha) | pack_texel(texel_channel(texel, 2), 0, texel_channel(texel, 0), 0);
}

void encode_bgra(const Image& image, unsigned char* bytes) {
    for (const Texel& texel : image.texels) {
        const PackedTexel bgra = swap_red_and_blue(load_texel(texel));
        std::memcpy(bytes, &bgra, sizeof bgra);
        bytes += sizeof bgra;
    }
}

void decode_bgra(TextureFormat format, const unsigned char* bytes, Image& image) {
    const PackedTexel forced_alpha = format == TextureFormat::x8r8g8b8 ? packed_alpha_mask : 0;
    for (Texel& texel : image.texels) {
        PackedTexel bgra = 0;
        std::memcpy(&bgra, bytes, sizeof bgra);
        store_texel(swap_red_and_blue(bgra) | forced_alpha, texel);
        bytes += sizeof bgra;
    }
}

} // namespace

void encode_mip(const Image& image, TextureFormat format, Index alpha_reference, Bytes& out) {
    const std::size_t start = out.size();
    out.resize(start + chain_size(format, image.width, image.height, 1));
    if (is_block_compressed(format))
        dxt::encode_blocks(image, format, alpha_reference, out.data() + start);
    else
        encode_bgra(image, out.data() + start);
}

Image decode_mip(TextureFormat format, Index width, Index height, const unsigned char* bytes) {
    Image image(width, height);
    if (is_block_compressed(format))
        dxt::decode_blocks(format, bytes, image);
    else
        decode_bgra(format, bytes, image);
    return image;
}

} // namespace meshc
