#pragma once

#include "formats/packing/pack_images.h"

#include <cstdint>
#include <string>

namespace meshc {

/// One level of every model as binary glTF 2.0, with nodes, materials and the textures that `images` has.
std::string export_glb(const pack::Pack& pack, const PackImages& images, std::uint32_t level);

/// Names the materials whose specular maps a GLB loses.
void report_glb_losses(const pack::Pack& pack, Diagnostics& diagnostics);

} // namespace meshc
