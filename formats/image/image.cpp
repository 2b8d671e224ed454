#include "formats/image/image.h"

#include "formats/image/dds.h"
#include "formats/support/diagnostics.h"

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_NO_STDIO
#define STBI_NO_LINEAR
#define STBI_ONLY_BMP
#define STBI_ONLY_JPEG
#define STBI_ONLY_PNG
#define STBI_ONLY_TGA
#include <stb_image.h>
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_IMAGE_WRITE_STATIC
#define STBI_WRITE_NO_STDIO
#include <stb_image_write.h>

#include <algorithm>
#include <cstring>
#include <memory>

namespace meshc {
namespace {

/// Deflate packs at most 1,032 bytes into one, and a byte holds at most 8 texels.
constexpr std::size_t most_texels_a_byte = 8 * 1032;

/// Feeds stb, and notices when it reads past the end, which for BMP and TGA it would take for black.
struct Feed {
    std::string_view rest;
    bool ran_out = false;

    static int read(void* self, char* out, int size) {
        Feed& feed = *static_cast<Feed*>(self);
        const std::size_t count = feed.rest.copy(out, static_cast<std::size_t>(size));
        const bool fills_buffer = size == sizeof(stbi__context::buffer_start); // It then takes what there is.
        feed.ran_out |= count < static_cast<std::size_t>(fills_buffer ? 1 : size);
        feed.rest.remove_prefix(count);
        return static_cast<int>(count);
    }

    static void skip(void* self, int size) {
        std::string_view& rest = static_cast<Feed*>(self)->rest;
        rest.remove_prefix(std::min(static_cast<std::size_t>(size), rest.size()));
    }

    static int at_end(void* self) { return static_cast<Feed*>(self)->rest.empty() ? 1 : 0; }
};

constexpr stbi_io_callbacks feed_callbacks = {Feed::read, Feed::skip, Feed::at_end};

} // namespace

void check_image_size(std::int64_t width, std::int64_t height) {
    if (width < 1 || height < 1)
        throw Error("bad-image", "it has no texels");
    if (std::max(width, height) > pack::max_texture_side)
        throw Error("image-too-large", fmt::format("it is {} by {}, past the limit of 16,384 a side", width, height));
}

DecodedImage decode_image(std::string_view file) {
    if (file.starts_with("DDS "))
        return decode_dds(file);

    int width = 0, height = 0, components = 0;
    Feed header{file}, body{file};
    if (stbi_info_from_callbacks(&feed_callbacks, &header, &width, &height, &components) == 0)
        throw Error("bad-image", "it is damaged, or is not a PNG, JPEG, BMP, TGA or DDS image");
    check_image_size(width, std::abs(std::int64_t{height})); // A BMP with its top row first has a negative height.
    if (static_cast<std::size_t>(width) * static_cast<std::size_t>(std::abs(height)) > most_texels_a_byte * file.size())
        throw Error("bad-image", "it was cut short");
    const std::unique_ptr<stbi_uc, void (*)(void*)> texels(
        stbi_load_from_callbacks(&feed_callbacks, &body, &width, &height, &components, 4), stbi_image_free);
    if (!texels && stbi_failure_reason() == std::string_view("outofmem"))
        throw std::bad_alloc();
    if (!texels || body.ran_out)
        throw Error("bad-image",
                    body.ran_out ? "it was cut short" : fmt::format("it is damaged ({})", stbi_failure_reason()));

    check_image_size(width, height);
    Image image(static_cast<Index>(width), static_cast<Index>(height));
    std::memcpy(image.texels.data(), texels.get(), image.texels.size() * sizeof(Texel));
    // Painting programs save a TGA with an unused fourth byte of 0.
    if (!file.starts_with("\x89PNG") &&
        std::all_of(image.texels.begin(), image.texels.end(), [](Texel texel) { return texel[3] == 0; }))
        for (Texel& texel : image.texels)
            texel[3] = 255;
    return {std::move(image)};
}

std::string encode_png(const Image& image) {
    std::string file;
    const auto write = [](void* to, void* bytes, int size) {
        static_cast<std::string*>(to)->append(static_cast<const char*>(bytes), static_cast<std::size_t>(size));
    };
    const bool opaque =
        std::all_of(image.texels.begin(), image.texels.end(), [](Texel texel) { return texel[3] == 255; });
    const int components = opaque ? 3 : 4;
    Bytes packed;
    for (const Texel& texel : image.texels)
        packed.insert(packed.end(), texel.begin(), texel.begin() + components);
    if (stbi_write_png_to_func(write, &file, static_cast<int>(image.width), static_cast<int>(image.height), components,
                               packed.data(), 0) == 0)
        throw std::bad_alloc();
    return file;
}

} // namespace meshc
