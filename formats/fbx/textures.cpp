#include "formats/fbx/textures.h"

#include "formats/fbx/animated.h"
#include "formats/scene/finite.h"
#include "formats/scene/trs.h"
#include "formats/support/text.h"

namespace meshc::fbx {
namespace {

pack::Wrap wrap_of(const Properties& properties, std::string_view name) {
    return properties.integer(name, 0) == 1 ? pack::Wrap::clamp : pack::Wrap::repeat;
}

Transform about_pivot(const Trs& trs, Vec3d pivot) {
    return to_transform({.translation = pivot}) * to_transform(trs) * to_transform({.translation = -pivot});
}

UvTransform uv_transform_of(const Properties& properties, Exporter exporter) {
    const auto vector = [&](std::string_view name, double fallback) {
        const Vec3d value = properties.vector(name, Vec3d(fallback));
        return is_within_limit(value) ? value : Vec3d(fallback);
    };
    double degrees = vector("Rotation", 0).z;
    Vec3d scale = vector("Scaling", 1);
    if (exporter == Exporter::blender) { // It writes the inverses of these two, and the angle in radians.
        degrees = -glm::degrees(degrees);
        for (int axis = 0; axis < 3; ++axis)
            scale[axis] = limits::is_in_range(1 / scale[axis]) ? 1 / scale[axis] : 1;
    }
    const glm::dquat rotation = from_euler_degrees({0, 0, degrees});
    Transform lookup = to_transform({.translation = vector("Translation", 0)}) *
                       about_pivot({.rotation = rotation}, vector("TextureRotationPivot", 0)) *
                       about_pivot({.scale = scale}, vector("TextureScalingPivot", 0));
    if (properties.flag("UVSwap", false))
        std::swap(lookup[0], lookup[1]);
    return to_uv_transform(lookup);
}

} // namespace

UvTransform to_uv_transform(const Transform& lookup) {
    const Transform flip_v = to_transform({.translation = {0, 1, 0}, .scale = {1, -1, 1}});
    const Transform flipped = flip_v * lookup * flip_v;
    return {glm::dvec2(flipped[0]), glm::dvec2(flipped[1]), glm::dvec2(flipped[3])};
}

Textures::Textures(const Document& document, Omissions& omissions, Scene& scene)
    : document_(document), omissions_(omissions), scene_(scene) {
    for (const Element& video : document.elements)
        if (video.type == "Video" && !document.file.value(*video.record, "Content").bytes.empty())
            embedding_videos_.emplace(own_path(video), &video);
}

std::string_view Textures::own_path(const Element& element) const {
    for (const std::string_view name : {"RelativeFilename", "FileName", "Filename"})
        if (const std::string_view path = trim(document_.file.value(*element.record, name).bytes); !path.empty())
            return path;
    return trim(element.properties.string_ending_in("|filename")); // That of 3ds Max's OSL and Arnold bitmaps.
}

std::string_view Textures::path_of(const Element& texture) const {
    const std::string_view path = own_path(texture);
    const Element* const video = texture.source("Video");
    if (!path.empty() || video == nullptr)
        return path;
    // An embedded image needs no path.
    const bool has_content = !document_.file.value(*video->record, "Content").bytes.empty();
    return own_path(*video).empty() && has_content ? video->raw_name : own_path(*video);
}

/// Of the videos that share a path, only one may have the image.
FileContents Textures::embedded_image(const Element& texture) const {
    const Element* video = texture.source("Video");
    if (video == nullptr || document_.file.value(*video->record, "Content").bytes.empty()) {
        const auto entry =
            embedding_videos_.find(video != nullptr && !own_path(*video).empty() ? own_path(*video) : path_of(texture));
        if (entry == embedding_videos_.end())
            return {};
        video = entry->second;
    }
    return document_.file.embedded_file(*video->record->child("Content"));
}

const Element* Textures::find_image_texture(const Element& input, Index depth) {
    if (input.type == "Texture" && !path_of(input).empty())
        return &input;
    // An input that is being searched counts as having no image, which ends a cycle.
    const auto [entry, is_new] = image_textures_.try_emplace(&input, nullptr);
    if (!is_new || depth == limits::chunk_depth)
        return entry->second;
    for (const Connection& connection : input.connections) {
        if (!is_texture(*connection.source))
            continue;
        const Element* const found = find_image_texture(*connection.source, depth + 1);
        if (entry->second == nullptr)
            entry->second = found;
        else if (found != nullptr && found != entry->second)
            omissions_.add(Omission::texture_layer, input);
    }
    return entry->second;
}

std::optional<ImageTexture> Textures::find(const Element& input) {
    const Element* const texture = find_image_texture(input, 0);
    if (texture == nullptr) {
        omissions_.add(Omission::procedural_texture, input);
        return std::nullopt;
    }
    const Properties& properties = texture->properties;
    return ImageTexture{
        .element = texture,
        .wrap_u = wrap_of(properties, "WrapModeU"),
        .wrap_v = wrap_of(properties, "WrapModeV"),
        .uvs = {.set_name = properties.string("UVSet"), .transform = uv_transform_of(properties, document_.exporter)}};
}

Index Textures::image_of(const Element& texture) {
    const auto [entry, is_new] = images_.try_emplace(path_of(texture), count_of(scene_.images));
    if (!is_new)
        return entry->second;
    ImageSource& image = scene_.images.emplace_back(ImageSource{.path = document_.decode(entry->first)});
    if (FileContents embedded = embedded_image(texture); !embedded.bytes.empty())
        image.embedded = std::move(embedded);
    return entry->second;
}

} // namespace meshc::fbx
