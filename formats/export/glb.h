#pragma once

#include "formats/packing/pack_images.h"

#include <cstdint>
#include <string>

namespace meshc {

/// One level of every model as binary glTF 2.0, with nodes, materials and the textures that `images` has.
std::string export_glb(const pack::Pack& pack, const PackImages& images, std::uint32_t level);

} // namespace meshc
