#pragma once

#include "formats/fbx/document.h"

namespace meshc::fbx {

/// In version 6100, a layer gives each face a texture for one input of its material.
struct TextureLayer {
    std::string_view property;         ///< The material's property that later versions connect such a texture to.
    Index uv_set;                      ///< For a texture that names none. It may be `no_index`.
    Array<std::int32_t> face_textures; ///< Places among the model's textures, or -1.
};

/// A mesh, before a model has given it materials.
struct Geometry {
    Object object;                         ///< Left-handed. Its `face_materials` are places among a model's materials.
    std::vector<std::string_view> uv_sets; ///< The name of each.
    std::vector<TextureLayer> texture_layers;
};

/// `element` is a `Geometry`, or in version 6100 the `Model` itself. `name` is for messages. A mesh that `is_morphed`
/// keeps its hard edges, for the normals of its morphs.
Geometry read_geometry(const Document& document, const Element& element, const std::string& name, bool is_morphed);

} // namespace meshc::fbx
