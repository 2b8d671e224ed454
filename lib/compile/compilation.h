#pragma once

#include "formats/support/diagnostics.h"
#include "formats/support/system/source_files.h"
#include "lib/compile/statistics.h"
#include "lib/compile/textures/texture_cache.h"

namespace meshc {

/// What compiling one file needs and leaves, beside the model itself. Its scenes refer to it, so it cannot move.
struct Compilation {
    Compilation(const Path& input, SourceFiles source_files)
        : files(std::move(source_files)), diagnostics(to_text(input)) {}
    Compilation(const Compilation&) = delete;
    Compilation& operator=(const Compilation&) = delete;

    SourceFiles files;
    Diagnostics diagnostics;
    Statistics statistics;
    std::shared_ptr<TextureCache> textures = std::make_shared<TextureCache>(); ///< A bundle's models share one.
};

} // namespace meshc
