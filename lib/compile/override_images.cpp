#include "lib/compile/override_images.h"

#include "formats/support/text.h"

#include <algorithm>

namespace meshc {

const ImageSource& OverrideImages::find(const std::string& written, const Path& folder) {
    const auto known = images_.find({written, folder});
    if (known != images_.end())
        return known->second;

    std::string slashed = written;
    std::replace(slashed.begin(), slashed.end(), '\\', '/');
    const std::string name = with_model_name(portable_name(written), to_path(model_->path));
    ImageSource image{.path = name, .named_by = model_, .is_from_settings = true};
    if (to_path(slashed).has_root_path())
        image.found = open_file(to_path(with_model_name(slashed, to_path(model_->path))), name);
    else
        image.found = search(name, folder);
    // Images are told apart by their paths, and the model may have the same relative one for another file.
    if (image.found && !image.found->path.empty())
        image.path = to_text(plain_absolute(image.found->path));
    return images_.emplace(std::pair(written, folder), std::move(image)).first->second;
}

std::string with_model_name(std::string text, const Path& model) {
    const std::string stem = to_text(model.stem());
    for (std::size_t at = text.find(model_placeholder); at != std::string::npos;
         at = text.find(model_placeholder, at)) {
        text.replace(at, model_placeholder.size(), stem);
        at += stem.size();
    }
    return text;
}

/// `name` is the end of `path`. The result has it in the letter case that it has on disk.
std::optional<SideFiles::Found> OverrideImages::open_file(const Path& path, const std::string& name) {
    const std::optional<Path> file = files_.find(path);
    if (!file)
        return std::nullopt;
    const std::vector<std::string> names = parts_of(*file).names;
    const auto end = std::span(names).last(std::min(split(name, "/").size(), names.size()));
    return SideFiles::Found{
        .name = to_valid_utf8(join({end.begin(), end.end()}, "/")), .contents = files_.read(*file), .path = *file};
}

std::optional<SideFiles::Found> OverrideImages::search(const std::string& name, const Path& first_folder) {
    std::vector<Path> folders{first_folder, to_path(model_->path).parent_path()};
    append(folders, settings_.texture_paths);
    for (const Path& folder : folders)
        if (std::optional<SideFiles::Found> found = open_file(folder / to_path(name), name))
            return found;

    SideFiles& side_files = model_->side_files;
    if (std::optional<SideFiles::Found> found = side_files.open_above(name))
        return found;
    // All that is left for this to find by the whole path is an entry of the model's archive.
    std::optional<SideFiles::Found> archived = side_files.open(name);
    if (archived && equal_ignoring_case(archived->name, name))
        return archived;
    if (settings_.texture_tree)
        return side_files.open_in_tree(*settings_.texture_tree, name);
    return std::nullopt;
}

} // namespace meshc
