#pragma once

#include "formats/scene/scene.h"
#include "lib/compile/compilation.h"
#include "lib/compile/settings.h"

namespace meshc {

/// All that the artist made for one model.
struct SourceModel {
    Scene scene;                     ///< With the colour variants and the clips that the settings name.
    std::vector<Scene> level_models; ///< One for each of the settings' `lod_models`.
};

/// Imports the model and the other models that the settings name, and applies the material overrides. A fault in
/// one of those other models names that file. Each of the settings' `clip_files` must be the path of one file.
SourceModel read_model(const Path& path, const Settings& settings, Compilation& compilation);

/// The files that `read_model` gives to an importer.
std::vector<Path> imported_files(const Path& path, const Settings& settings);

} // namespace meshc
