// Assimp misreads several parts of glTF 2, each in its own way from release to release. So a document is first
// restated without them: integer attributes, colours with no alpha, texture transforms, stepped and spline keys, and
// nodes that share a name.
#pragma once

#include "formats/support/system/side_files.h"

namespace meshc::assimp {

/// With a number, it follows the name of a node that had to be told apart from another.
inline constexpr std::string_view repeat_mark = "_$meshc$_";

/// Gives a .gltf or .glb file that means the same, and adds the buffer that it needs to the side files.
/// One that is not well formed comes back as it is, for Assimp to explain.
FileContents restate_gltf(const FileContents& file, SideFiles& side_files);

} // namespace meshc::assimp
