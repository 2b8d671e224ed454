// Finding and reading the images that a scene's materials name.
#pragma once

#include "formats/scene/scene.h"
#include "formats/support/diagnostics.h"
#include "lib/compile/settings.h"

#include <map>

namespace meshc {

/// One image file, not yet decoded.
struct LoadedImage {
    std::string name;
    std::optional<FileContents> file{}; ///< Nothing if it was not found.
    bool is_embedded = false;           ///< It has no file of its own, but is inside the model.
    std::optional<Error> error{};       ///< Why it could not be read.
    std::string named_by{};             ///< The path of the first model file that named it.
    std::string location{};             ///< With `name`, identifies the file. Empty if it was not found.
    std::string written_path{};         ///< As the first model file that named it has it.
    Path rival{};                       ///< Another file of the texture tree that a model may have meant.
    Path shadowed{};                    ///< Another file, which has the whole path from a folder above the model.
};

class LoadedImages {
public:
    /// Reads each file once, however many materials name it, and in whatever spelling. A failure is kept
    /// in the image, not thrown.
    LoadedImages(const Scene& scene, const Settings& settings);

    /// The image that a texture of one of the scene's materials names.
    Index index_of(const TextureUse& use) const;

    const LoadedImage& operator[](Index index) const { return images_[index]; }

private:
    Index find_or_open(const ImageSource& source);

    const Settings& settings_;
    std::vector<LoadedImage> images_;
    std::vector<Index> by_scene_image_;
    std::map<std::pair<std::string, std::string>, Index> by_written_path_; ///< By model file, and the path in it.
    std::map<std::pair<std::string, std::string>, Index> by_file_;         ///< By location and name.
};

} // namespace meshc
