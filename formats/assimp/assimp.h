// Reads every format but MQO. Assimp only parses: polygons reach our own stages as the file has them.
#pragma once

#include "formats/scene/scene.h"
#include "formats/support/diagnostics.h"
#include "formats/support/system/side_files.h"

namespace meshc::assimp {

/// Throws an Error with Assimp's reason. `encoding` is that of names in formats that declare none; empty is UTF-8.
Scene read(const SideFiles::Found& model, const std::string& encoding, SideFiles& side_files, Diagnostics& diagnostics);

struct Format {
    std::string name;
    std::vector<std::string> extensions; ///< In lower case, each with its dot.
};

/// What this build of Assimp reads.
std::vector<Format> formats();

std::string version();

} // namespace meshc::assimp
