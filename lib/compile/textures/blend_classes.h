// Classes each triangle as opaque, masked or blended, by the texels, vertex colours and material that it uses.
#pragma once

#include "formats/image/alpha_map.h"
#include "formats/scene/scene.h"
#include "lib/process/indexed_mesh.h"

namespace meshc {

/// The alpha of a material's base texture.
struct BaseAlpha {
    std::shared_ptr<const AlphaMap> map{}; ///< Null if there is none.
    TextureUse use{};
    bool has_uvs = false; ///< Without them, each triangle is taken to use the whole image.
};

/// What decides the classes of one material's triangles.
struct BlendRule {
    /// That of a material with no triangles, and of every triangle unless `varies`.
    pack::Blend whole = pack::Blend::opaque;
    bool varies = false;
    /// The class that the source gives to whatever is not opaque, if it names one.
    std::optional<pack::Blend> declared{};
    bool uses_vertex_alpha = false;
    BaseAlpha texture{}; ///< It has no map if no texel matters.
};

/// `has_vertex_alpha` says that one of the material's vertices has a colour that is not opaque.
BlendRule make_blend_rule(const Material& material, const BaseAlpha& texture, bool has_vertex_alpha);

/// For each material, whether one of its vertices has a colour that is not opaque.
std::vector<bool> find_vertex_alpha(std::span<const IndexedMesh> meshes, Index material_count);

/// Before a mesh is simplified: gives its blended triangles blocks of their own, so that their outline is kept. There
/// is a rule for each material.
void separate_blended(std::span<const BlendRule> rules, IndexedMesh& mesh);

/// For each triangle of a block of the mesh's finest level, whether nothing shows through it.
std::vector<bool> find_opaque_triangles(const BlendRule& rule, const IndexedMesh& mesh, const Block& block);

/// Gives each level a block for each material and class.
void split_by_class(std::span<const BlendRule> rules, bool are_levels_simplified, IndexedMesh& mesh);

} // namespace meshc
