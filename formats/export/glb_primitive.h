#pragma once

#include "formats/export/glb_file.h"
#include "formats/export/glb_rig.h"
#include "formats/packing/decode.h"

#include <span>

namespace meshc {

/// Adds the accessors of a part that has at least one primitive, and returns its glTF primitive object. `geometry` is
/// in the space of its glTF node. It gets a target for each of `morphs`, and its joints are added to `skin`.
Json add_glb_primitive(const pack::Pack& pack, Index material, pack::DecodedPart geometry,
                       std::span<const Index> morphs, GlbSkin& skin, GlbFile& file);

} // namespace meshc
