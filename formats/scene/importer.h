// What every importer is given. lib/compile/importers.cpp has the table of them.
#pragma once

#include "formats/scene/scene.h"
#include "formats/support/diagnostics.h"
#include "formats/support/system/side_files.h"

namespace meshc {

struct ImportRequest {
    std::string name; ///< Of the model's file, without its folder.
    FileContents contents;
    std::string encoding;  ///< Of names in a file that declares none. Empty is the format's usual one.
    SideFiles& side_files; ///< The only way to open another file.
    Diagnostics& diagnostics;
    std::optional<double> ticks_per_second{}; ///< Of the clips of a file that states no rate.
    double clip_tolerance = 1e-4;             ///< As the setting, for an importer that samples curves.
    /// If only the file's clips are wanted: the nodes of the model that they are for. An importer may then leave out
    /// whatever its nodes, morphs and clips do not need.
    const std::vector<Node>* clip_target = nullptr;
};

/// Gives a valid scene, or throws an Error with a code, and with a line where the format has lines.
using ImportFunction = Scene (*)(const ImportRequest& request);

} // namespace meshc
