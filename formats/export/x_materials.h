#pragma once

#include "formats/export/x_mesh.h"
#include "formats/export/x_text.h"
#include "formats/packing/pack_images.h"

namespace meshc {

struct XTextures {
    std::vector<std::string> names;    ///< For each of the mesh's materials, what its TextureFilename says, or nothing.
    std::map<Path, std::string> files; ///< PNG files.
};

/// The diffuse textures of the materials, for the .x file at `path`.
XTextures make_x_textures(const pack::Pack& pack, const PackImages& images, const XMesh& mesh, const Path& path,
                          std::string_view prefix);

/// The MeshMaterialList, with each of the mesh's materials, used or not.
void write_x_materials(const pack::Pack& pack, const XMesh& mesh, const XTextures& textures, XNames& names,
                       XWriter& writer);

} // namespace meshc
