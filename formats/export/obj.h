#pragma once

#include "formats/packing/decode.h"
#include "formats/packing/pack_images.h"

namespace meshc {

/// The first line of each .obj file that is exported.
inline constexpr std::string_view obj_export_mark = "# Exported by meshc\n";

/// One level of every model in OBJ's conventions: right-handed, counter-clockwise, V upwards. Gives the contents of
/// `name.obj`, and of `name.mtl` and `name-0.png` and so on beside it. `moments` is empty, or has a pose for each
/// model.
std::map<Path, std::string> export_obj(const pack::Pack& pack, const PackImages& images, std::uint32_t level,
                                       const Path& path, std::span<const pack::Moment> moments = {});

/// Names the materials whose point filtering or maps an OBJ loses.
void report_obj_losses(const pack::Pack& pack, Diagnostics& diagnostics);

/// Whether the text has exactly the statements that `export_obj` gives each material, in their order.
bool is_exported_mtl(std::string_view text);

} // namespace meshc
