// Assimp misreads several parts of glTF 2, each in its own way from release to release. So a document is first
// restated without them: integer attributes, colours with no alpha, texture transforms, stepped and spline keys, and
// nodes that share a name.
#pragma once

#include "formats/support/system/side_files.h"

namespace meshc::assimp {

/// This and a number are appended to a node's name to make it unique. `Source::decode` removes them.
inline constexpr std::string_view repeat_mark = "_$meshc$_";

/// Returns an equivalent .gltf or .glb file, and adds the buffer that it needs to the side files.
/// A malformed file is returned unchanged, so that Assimp reports what is wrong.
FileContents restate_gltf(const FileContents& file, SideFiles& side_files);

} // namespace meshc::assimp
