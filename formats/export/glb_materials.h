#pragma once

#include "formats/export/glb_file.h"
#include "formats/packing/pack_images.h"

namespace meshc {

/// Adds every material of the pack, in order, with the textures that glTF has a use for.
void add_glb_materials(const pack::Pack& pack, const PackImages& images, GlbFile& file);

} // namespace meshc
