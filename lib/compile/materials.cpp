#include "lib/compile/materials.h"

namespace meshc {
namespace {

/// Anything less would not be stored as 255.
constexpr float least_opaque = 0.998F;

struct MaterialUse {
    bool used = false;
    bool painted = false;
    float least_alpha = 1; ///< Of its vertex colours.
};

void note_uses(const Mesh& mesh, std::vector<MaterialUse>& uses) {
    for (const Index material : mesh.face_materials)
        uses[material].used = true;
    for (const Channel& colors : mesh.corner_channels) {
        const bool is_shown =
            colors.kind == ChannelKind::variant_color || (colors.kind == ChannelKind::color && colors.set == 0);
        for (Index face = 0; is_shown && face < mesh.face_count(); ++face) {
            MaterialUse& use = uses[mesh.face_materials[face]];
            use.painted = true;
            for (Index corner = mesh.face_starts[face]; corner < mesh.face_starts[face + 1]; ++corner)
                use.least_alpha = std::min(use.least_alpha, colors.row(corner)[3]);
        }
    }
}

} // namespace

void keep_used_materials(std::vector<Material>& materials, std::vector<PlacedMesh>& meshes) {
    std::vector<MaterialUse> uses(materials.size());
    for (const PlacedMesh& placed : meshes)
        note_uses(placed.mesh, uses);

    std::vector<Index> numbers(materials.size());
    std::vector<Material> kept;
    for (Index index = 0; index < materials.size(); ++index) {
        Material& material = materials[index];
        numbers[index] = count_of(kept);
        material.vertex_colors &= uses[index].painted;
        const float alpha = material.lighting.diffuse[3] * (material.vertex_colors ? uses[index].least_alpha : 1);
        if (!material.blend && alpha < least_opaque)
            material.blend = pack::Blend::blended;
        if (uses[index].used)
            kept.push_back(std::move(material));
    }
    materials = std::move(kept);
    for (PlacedMesh& placed : meshes)
        for (Index& material : placed.mesh.face_materials)
            material = numbers[material];
}

void fit_materials_to_layout(const Layout& layout, std::vector<Material>& materials, Diagnostics& diagnostics) {
    for (Material& material : materials) {
        if (material.vertex_colors && layout.find(pack::Semantic::color) == nullptr) {
            diagnostics.warn("attribute-lost", "a material shows vertex colours, but the layout has no color0");
            material.vertex_colors = false;
        }
        for (const TextureUse& use : material.textures)
            if (use.role == pack::TextureRole::diffuse && layout.find(pack::Semantic::uv, use.uv_set) == nullptr)
                diagnostics.warn("attribute-lost",
                                 fmt::format("a material has a texture, but the pack has no uv{}", use.uv_set));
    }
}

} // namespace meshc
