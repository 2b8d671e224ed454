#pragma once

#include "formats/scene/scene.h"
#include "lib/compile/compilation.h"
#include "lib/compile/settings.h"

namespace meshc {

/// Reads a model with the importer that its extension names.
Scene import_scene(const Path& path, const Settings& settings, Compilation& compilation);

/// Reads a second file for the same model. Its faults name it, and its side files are looked for beside it.
Scene import_companion(const Path& path, const Settings& settings, Compilation& compilation);

/// Whether our own parser reads the file, and not Assimp.
bool is_metasequoia(const Path& path);

/// Whether the extension is one that only models have, so that a search of a folder should take the file.
bool looks_like_model(const Path& path);

} // namespace meshc
