#include "lib/compile/textures/loaded_images.h"

#include "formats/support/text.h"

namespace meshc {
namespace {

void take_file(SideFiles::Found found, const ModelFile& model, LoadedImage& image) {
    const bool is_in_archive = found.path.empty();
    image.name = std::move(found.name);
    image.file = std::move(found.contents);
    image.location = is_in_archive ? model.path : to_text(found.path);
    image.rival = std::move(found.rival);
}

/// The file that a game would open by the whole path, if only a tail of it found `image` and the two differ.
Path find_shadowed_file(const LoadedImage& image, std::string_view written, SideFiles& side_files) {
    if (equal_ignoring_case(image.name, portable_name(written)))
        return {};
    const std::optional<SideFiles::Found> above = side_files.open_above(written);
    return above && above->contents.bytes != image.file->bytes ? above->path : Path();
}

/// Looks beside the model, then above it, and then in the texture tree. The model is the file that named the image,
/// and then the main model that this one adds to.
void find_image_file(const ImageSource& source, const Settings& settings, LoadedImage& image) {
    if (source.is_from_settings) {
        if (source.found)
            take_file(*source.found, *source.named_by, image);
        return;
    }
    for (const auto open : {&SideFiles::open, &SideFiles::open_above}) {
        for (ModelFile* model = source.named_by.get(); model != nullptr; model = model->main_model.get()) {
            if (std::optional<SideFiles::Found> found = (model->side_files.*open)(source.path)) {
                take_file(std::move(*found), *model, image);
                image.shadowed = find_shadowed_file(image, source.path, model->side_files);
                return;
            }
        }
    }
    if (!settings.texture_tree)
        return;
    ModelFile& model = *source.named_by;
    if (std::optional<SideFiles::Found> found = model.side_files.open_in_tree(*settings.texture_tree, source.path))
        take_file(std::move(*found), model, image);
}

LoadedImage open_image(const ImageSource& source, const Settings& settings) {
    LoadedImage image{.name = portable_name(source.path),
                      .file = source.embedded,
                      .is_embedded = source.embedded.has_value(),
                      .named_by = source.named_by->path,
                      .written_path = source.path};
    if (image.is_embedded)
        return image;
    try {
        find_image_file(source, settings, image);
    } catch (const Error& error) {
        image.error = error;
    }
    return image;
}

} // namespace

LoadedImages::LoadedImages(const Scene& scene, const Settings& settings)
    : settings_(settings), by_scene_image_(scene.images.size(), no_index) {
    for (const Material& material : scene.materials) {
        for_each_texture(material, [&](const TextureUse& use) {
            MESHC_ASSERT(use.image < scene.images.size());
            if (by_scene_image_[use.image] == no_index)
                by_scene_image_[use.image] = find_or_open(scene.images[use.image]);
        });
    }
}

Index LoadedImages::find_or_open(const ImageSource& source) {
    MESHC_ASSERT(source.named_by != nullptr);
    const Index next_index = count_of(images_);
    if (source.embedded) {
        images_.push_back(open_image(source, settings_));
        return next_index;
    }

    const std::pair written_path(source.named_by->path, source.path);
    const auto earlier = by_written_path_.find(written_path);
    if (earlier != by_written_path_.end())
        return earlier->second;

    LoadedImage image = open_image(source, settings_);
    const auto [entry, is_new_file] = by_file_.try_emplace({image.location, image.name}, next_index);
    if (is_new_file)
        images_.push_back(std::move(image));
    else if (!image.rival.empty())
        images_[entry->second].rival = std::move(image.rival);
    by_written_path_[written_path] = entry->second;
    return entry->second;
}

Index LoadedImages::index_of(const TextureUse& use) const {
    MESHC_ASSERT(use.image < by_scene_image_.size() && by_scene_image_[use.image] != no_index);
    return by_scene_image_[use.image];
}

} // namespace meshc
