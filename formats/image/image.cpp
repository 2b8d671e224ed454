#include "formats/image/image.h"

#include "formats/image/bmp.h"
#include "formats/image/dds.h"
#include "formats/image/decoding.h"
#include "formats/image/jpeg.h"
#include "formats/image/png.h"
#include "formats/image/tga.h"
#include "formats/image/unknown_image.h"
#include "formats/image/webp.h"
#include "formats/support/diagnostics.h"
#include "formats/support/signature.h"

#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

#include <algorithm>

namespace meshc {
namespace {

/// An `stbi_write_func` whose context is a `std::string`.
void append_to_string(void* context, void* bytes, int size) {
    static_cast<std::string*>(context)->append(static_cast<const char*>(bytes), static_cast<std::size_t>(size));
}

} // namespace

void check_image_size(std::int64_t width, std::int64_t height) {
    if (width < 1 || height < 1)
        throw Error("bad-image", "it has no texels");
    if (std::max(width, height) > pack::max_texture_side)
        throw Error("image-too-large", fmt::format("it is {} by {}, past the limit of 16,384 a side", width, height));
}

DecodedImage decode_image(std::string_view file) {
    if (is_png(file))
        return decode_png(file);
    if (is_jpeg(file))
        return decode_jpeg(file);
    if (file.starts_with("DDS "))
        return decode_dds(file);
    if (is_webp(file))
        return {.image = decode_webp(file)};
    if (is_bmp(file))
        return decode_bmp(file);
    if (is_tga(file))
        return decode_tga(file);
    reject_unknown_image(file);
}

std::string encode_png(const Image& image) {
    const int components = has_uniform_alpha(image, 255) ? 3 : 4;
    Bytes packed;
    for (const Texel& texel : image.texels)
        packed.insert(packed.end(), texel.begin(), texel.begin() + components);

    std::string file;
    const auto width = static_cast<int>(image.width);
    const auto height = static_cast<int>(image.height);
    if (stbi_write_png_to_func(append_to_string, &file, width, height, components, packed.data(), 0) == 0)
        throw std::bad_alloc();
    return file;
}

} // namespace meshc
