#include "lib/compile/materials.h"

#include "formats/packing/names.h"

#include <algorithm>
#include <map>
#include <set>

namespace meshc {
namespace {

/// What the faces of one material have.
struct MaterialUse {
    bool is_used = false;
    bool has_vertex_colors = false;
};

std::vector<MaterialUse> find_material_uses(std::size_t material_count, std::span<const PlacedMesh> meshes) {
    std::vector<MaterialUse> uses(material_count);
    for (const PlacedMesh& placed : meshes) {
        const Mesh& mesh = placed.mesh;
        const bool has_colors =
            std::any_of(mesh.corner_channels.begin(), mesh.corner_channels.end(), is_displayed_color);
        for (const Index material : mesh.face_materials) {
            uses[material].is_used = true;
            if (has_colors)
                uses[material].has_vertex_colors = true;
        }
    }
    return uses;
}

// A structured binding must name every field, so none can be forgotten in these keys.

auto comparison_key(const TextureUse& use) {
    const auto& [role, image, uv_set, wrap_u, wrap_v, filter, green, normal_scale, factor, has_glossiness_in_alpha] =
        use;
    return std::tuple(role, image, uv_set, wrap_u, wrap_v, filter, green, normal_scale, factor,
                      has_glossiness_in_alpha);
}

auto comparison_key(const MappedFactor& mapped) {
    const auto& [factor, map, channel, without_map] = mapped;
    return std::tuple(factor, map.has_value(), comparison_key(map.value_or(TextureUse())), channel, without_map);
}

/// Equal for materials that look the same and, if their source named them, have the same name.
auto comparison_key(const Material& material) {
    const auto& [name, has_generated_name, lighting, has_copied_ambient, vertex_colors, vertex_tint, two_sided, unlit,
                 blend, alpha_cutoff, textures, metal_roughness, forces_blend, texture_format, max_texture_size,
                 source_number] = material;
    std::vector<decltype(comparison_key(TextureUse()))> texture_keys;
    texture_keys.reserve(textures.size());
    for (const TextureUse& use : textures)
        texture_keys.push_back(comparison_key(use));
    const auto [metalness, roughness] = metal_roughness.value_or(MetalRoughness());
    return std::tuple(has_generated_name ? "" : name, lighting.diffuse, lighting.ambient, lighting.specular,
                      lighting.emissive, lighting.power, has_copied_ambient && vertex_colors, vertex_colors,
                      vertex_tint, two_sided, unlit, blend, alpha_cutoff, texture_keys, metal_roughness.has_value(),
                      comparison_key(metalness), comparison_key(roughness), forces_blend, texture_format,
                      max_texture_size);
}

/// Gives one warning for each UV set that the material needs and the layout lacks.
void check_uv_sets(const Layout& layout, const Material& material, Diagnostics& diagnostics) {
    std::set<Index> reported;
    for (const TextureUse& use : material.textures) {
        const bool stores_uvs = layout.find(pack::Semantic::uv, use.uv_set) != nullptr;
        if (stores_uvs || !reported.insert(use.uv_set).second)
            continue;
        if (use.role == pack::TextureRole::diffuse)
            diagnostics.warn("attribute-lost",
                             fmt::format("a material has a texture, but the pack has no uv{}", use.uv_set));
        else
            diagnostics.warn("attribute-lost",
                             fmt::format("the {} map of material \"{}\" is not drawn, since the pack has no uv{}; "
                                         "the model and --layout must both have that set",
                                         pack::name_of(use.role), material.name, use.uv_set));
    }
}

} // namespace

void keep_used_materials(Index pinned_count, std::vector<Material>& materials, std::vector<PlacedMesh>& meshes) {
    const std::vector<MaterialUse> uses = find_material_uses(materials.size(), meshes);
    std::vector<Index> remap(materials.size(), no_index);
    std::vector<Material> kept;
    std::map<decltype(comparison_key(Material())), Index> kept_indices;
    for (Index index = 0; index < materials.size(); ++index) {
        const bool is_pinned = index < pinned_count;
        if (!uses[index].is_used && !is_pinned)
            continue;
        if (!uses[index].has_vertex_colors)
            materials[index].vertex_colors = false;
        const auto [entry, is_new] = kept_indices.try_emplace(comparison_key(materials[index]), count_of(kept));
        if (is_new || is_pinned) {
            remap[index] = count_of(kept);
            kept.push_back(std::move(materials[index]));
        } else {
            remap[index] = entry->second;
        }
    }
    materials = std::move(kept);
    for (PlacedMesh& placed : meshes)
        for (Index& material : placed.mesh.face_materials)
            material = remap[material];
}

void fit_materials_to_layout(const Layout& layout, std::vector<Material>& materials, Diagnostics& diagnostics) {
    const bool stores_colors = layout.find(pack::Semantic::color) != nullptr;
    for (Material& material : materials) {
        if (material.vertex_colors && !stores_colors) {
            diagnostics.warn("attribute-lost", "a material shows vertex colours, but the layout has no color0");
            material.vertex_colors = false;
        }
        check_uv_sets(layout, material, diagnostics);
    }
}

} // namespace meshc
