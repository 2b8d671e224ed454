#include "lib/compile/materials.h"

#include <map>

namespace meshc {
namespace {

/// Anything less would not be stored as 255.
constexpr float min_opaque_alpha = 0.998F;

/// What the faces of one material have.
struct MaterialUse {
    bool is_used = false;
    bool has_vertex_colors = false;
    float min_vertex_alpha = 1;
};

/// Only colour set 0 and its variants take the place of a material's diffuse colour.
bool is_displayed_color(const Channel& channel) {
    const bool is_first_set = channel.kind == ChannelKind::color && channel.set == 0;
    return is_first_set || channel.kind == ChannelKind::variant_color;
}

void record_vertex_colors(const Mesh& mesh, const Channel& colors, std::vector<MaterialUse>& uses) {
    MESHC_ASSERT(colors.size() == mesh.corner_count());
    for (Index face = 0; face < mesh.face_count(); ++face) {
        MaterialUse& use = uses[mesh.face_materials[face]];
        use.has_vertex_colors = true;
        for (Index corner = mesh.face_starts[face]; corner < mesh.face_starts[face + 1]; ++corner) {
            const float alpha = colors.row(corner)[3];
            use.min_vertex_alpha = std::min(use.min_vertex_alpha, alpha);
        }
    }
}

std::vector<MaterialUse> find_material_uses(std::size_t material_count, std::span<const PlacedMesh> meshes) {
    std::vector<MaterialUse> uses(material_count);
    for (const PlacedMesh& placed : meshes) {
        const Mesh& mesh = placed.mesh;
        for (const Index material : mesh.face_materials)
            uses[material].is_used = true;
        for (const Channel& channel : mesh.corner_channels)
            if (is_displayed_color(channel))
                record_vertex_colors(mesh, channel, uses);
    }
    return uses;
}

void fit_material_to_use(const MaterialUse& use, Material& material) {
    if (!use.has_vertex_colors)
        material.vertex_colors = false;
    float min_alpha = material.lighting.diffuse[3];
    if (material.vertex_colors)
        min_alpha *= use.min_vertex_alpha;
    if (!material.blend && min_alpha < min_opaque_alpha)
        material.blend = pack::Blend::blended;
}

// A structured binding must name every field, so none can be forgotten in these keys.

auto comparison_key(const TextureUse& use) {
    const auto& [role, image, uv_set, wrap_u, wrap_v, filter, green, normal_scale] = use;
    return std::tuple(role, image, uv_set, wrap_u, wrap_v, filter, green, normal_scale);
}

auto comparison_key(const MappedFactor& mapped) {
    const auto& [factor, map, channel] = mapped;
    return std::tuple(factor, map.has_value(), comparison_key(map.value_or(TextureUse())), channel);
}

/// Equal for materials that look the same and, if their source named them, have the same name.
auto comparison_key(const Material& material) {
    const auto& [name, has_generated_name, lighting, vertex_colors, vertex_tint, two_sided, unlit, blend, alpha_cutoff,
                 textures, metal_roughness, forces_blend, texture_format, max_texture_size, source_number] = material;
    std::vector<decltype(comparison_key(TextureUse()))> texture_keys;
    texture_keys.reserve(textures.size());
    for (const TextureUse& use : textures)
        texture_keys.push_back(comparison_key(use));
    const auto [metalness, roughness] = metal_roughness.value_or(MetalRoughness());
    return std::tuple(has_generated_name ? "" : name, lighting.diffuse, lighting.ambient, lighting.specular,
                      lighting.emissive, lighting.power, vertex_colors, vertex_tint, two_sided, unlit, blend,
                      alpha_cutoff, texture_keys, metal_roughness.has_value(), comparison_key(metalness),
                      comparison_key(roughness), forces_blend, texture_format, max_texture_size);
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
        fit_material_to_use(uses[index], materials[index]);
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
        for (const TextureUse& use : material.textures) {
            const bool stores_uvs = layout.find(pack::Semantic::uv, use.uv_set) != nullptr;
            if (use.role == pack::TextureRole::diffuse && !stores_uvs)
                diagnostics.warn("attribute-lost",
                                 fmt::format("a material has a texture, but the pack has no uv{}", use.uv_set));
        }
    }
}

} // namespace meshc
