#pragma once

#include "formats/support/diagnostics.h"
#include "formats/support/system/side_files.h"
#include "lib/compile/statistics.h"

namespace meshc {

/// What compiling one file needs and leaves, beside the model itself.
struct Compilation {
    explicit Compilation(const Path& input) : side_files({input.parent_path()}, files), diagnostics(to_text(input)) {}
    Compilation(const Compilation&) = delete;
    Compilation& operator=(const Compilation&) = delete;

    SourceFiles files;
    SideFiles side_files;
    Diagnostics diagnostics;
    Statistics statistics;
};

} // namespace meshc
