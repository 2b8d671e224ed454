#pragma once

#include "formats/pack/records.h"
#include "formats/support/array.h"

#include <optional>
#include <string>
#include <string_view>

namespace meshc {

/// Red, green, blue, and alpha that is not premultiplied.
using Texel = std::array<std::uint8_t, 4>;

struct Image {
    Index width = 0;
    Index height = 0;
    Array<Texel> texels; ///< Top row first.

    Image() = default;
    /// The texels are not set.
    Image(Index image_width, Index image_height)
        : width(image_width), height(image_height), texels(std::size_t{image_width} * image_height) {}

    Texel& at(Index x, Index y) { return texels[std::size_t{y} * width + x]; }
    const Texel& at(Index x, Index y) const { return texels[std::size_t{y} * width + x]; }
};

/// Mips as Direct3D takes them: largest first, with no padding.
struct MipChain {
    pack::TextureFormat format = pack::TextureFormat::unknown;
    Index width = 0;
    Index height = 0;
    Index mip_count = 0;
    Bytes bytes{};
};

struct DecodedImage {
    Image image;
    MipChain stored{}; ///< The blocks of a DXT file, so that they need not be compressed a second time.
    /// Empty, unless the picture was read with a loss. It completes `material "m" uses "a.dds", ` in a warning:
    /// "which is a cube map; only its first face is used".
    std::string caveat{};
};

/// Decodes a PNG, JPEG, WebP, BMP, TGA or DDS file, whatever its name. Throws an Error whose code is `bad-image`, or
/// `image-too-large` past the limit.
DecodedImage decode_image(std::string_view file);

/// A PNG file, without an alpha channel if every texel is opaque.
std::string encode_png(const Image& image);

/// For decoders: throws unless the sides are 1 to 16,384.
void check_image_size(std::int64_t width, std::int64_t height);

} // namespace meshc
