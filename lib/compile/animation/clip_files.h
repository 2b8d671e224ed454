// `--clips`: the clips of other files, added to a model.
#pragma once

#include "formats/scene/scene.h"
#include "formats/support/diagnostics.h"
#include "lib/compile/settings.h"

#include <functional>

namespace meshc {

/// Whether an importer's message matters when only the file's clips are used.
bool concerns_clips(const Diagnostic& diagnostic);

/// Reads the settings' `clip_files` one at a time, and appends their clips to the model's. Messages name the file that
/// they are about.
void add_clip_files(const Settings& settings, const std::function<Scene(const Path& file)>& import_file, Scene& model,
                    Diagnostics& diagnostics);

} // namespace meshc
