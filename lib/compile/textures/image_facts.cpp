#include "lib/compile/textures/image_facts.h"

#include "formats/image/alpha.h"
#include "formats/image/normal_map.h"
#include "formats/image/resample.h"
#include "formats/support/diagnostics.h"

namespace meshc {
namespace {

constexpr Index max_thumbnail_side = 128;

DecodedImage try_decode(const std::optional<FileContents>& file, DecodeReport& report) {
    if (!file)
        return {};
    try {
        DecodedImage decoded = decode_image(file->bytes);
        report.is_used = true;
        report.caveat = decoded.caveat;
        return decoded;
    } catch (const Error& error) {
        report.is_too_large = error.code == std::string_view("image-too-large");
        report.error = error.what();
        return {};
    }
}

Image white_image() {
    Image white(1, 1);
    white.texels[0] = {255, 255, 255, 255};
    return white;
}

Image merge_images(const Image& color, const Image& opacity) {
    const Index width = std::max(color.width, opacity.width);
    const Index height = std::max(color.height, opacity.height);
    Image merged = resample(color, width, height, TexelKind::color);
    merge_opacity(resample(opacity, width, height, TexelKind::data), merged);
    return merged;
}

} // namespace

DecodedFiles decode_files(const ImageFiles& files) {
    DecodedFiles decoded;
    decoded.texels = try_decode(files.color, decoded.color);
    const DecodedImage opacity = try_decode(files.opacity, decoded.opacity);
    if (!decoded.opacity.is_used)
        return decoded;
    if (!decoded.color.is_used)
        decoded.texels.image = white_image();
    decoded.texels = {.image = merge_images(decoded.texels.image, opacity.image)};
    return decoded;
}

ImageFacts find_facts(const DecodedFiles& decoded) {
    ImageFacts facts;
    facts.color = decoded.color;
    facts.opacity = decoded.opacity;
    if (!facts.is_usable())
        return facts;

    const Image& image = decoded.texels.image;
    facts.min_alpha = min_alpha_of(image);
    facts.alpha = {.width = image.width, .height = image.height};
    if (facts.min_alpha < min_opaque_alpha) {
        facts.alpha = map_alpha(image);
        facts.has_translucency = facts.alpha.count_all().translucent > 0;
    }
    facts.looks_like_normal_map = looks_like_normal_map(image);
    facts.thumbnail =
        resample_nearest(image, std::min(image.width, max_thumbnail_side), std::min(image.height, max_thumbnail_side));
    return facts;
}

} // namespace meshc
