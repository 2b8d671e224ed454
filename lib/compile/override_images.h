// Finding the images that material overrides name. docs/materials.md gives the order of the search.
#pragma once

#include "formats/scene/scene.h"
#include "lib/compile/settings.h"

#include <map>

namespace meshc {

inline constexpr std::string_view model_placeholder = "{model}";

/// Puts the model file's name, without its folder and extension, in place of each `model_placeholder`.
std::string with_model_name(std::string text, const Path& model);

/// Unlike a path in a model, which may come from another machine, one in the settings is never shortened: a missing
/// `hd/a.png` must not be taken for the `a.png` that it was meant to replace.
class OverrideImages {
public:
    OverrideImages(std::shared_ptr<ModelFile> model, const Settings& settings, SourceFiles& files)
        : model_(std::move(model)), settings_(settings), files_(files) {}

    /// `written` may hold `{model}`, and is first tried from `folder`. Each such pair is searched for once. Throws an
    /// Error if a file is there but cannot be read.
    const ImageSource& find(const std::string& written, const Path& folder);

private:
    std::optional<SideFiles::Found> open_file(const Path& path, const std::string& name);
    std::optional<SideFiles::Found> search(const std::string& name, const Path& first_folder);

    std::shared_ptr<ModelFile> model_;
    const Settings& settings_;
    SourceFiles& files_;
    std::map<std::pair<std::string, Path>, ImageSource> images_;
};

} // namespace meshc
