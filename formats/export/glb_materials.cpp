#include "formats/export/glb_file.h"

#include <algorithm>

namespace meshc {
namespace {

Json color_of(pack::Float4 color, std::size_t count) {
    Json list = Json::array();
    for (const float component : std::span(color).first(count))
        list.push_back(json_of(std::clamp(component, 0.0F, 1.0F)));
    return list;
}

int wrap_of(pack::Wrap wrap) {
    return wrap == pack::Wrap::clamp ? 33071 : wrap == pack::Wrap::mirror ? 33648 : 10497;
}

class MaterialWriter {
public:
    MaterialWriter(const pack::Pack& pack, const PackImages& images, GlbFile& file)
        : pack_(pack), images_(images), file_(file) {}

    Json describe(const pack::Material& material) {
        const pack::Lighting& lighting = material.lighting;
        const bool shines = std::max({lighting.specular[0], lighting.specular[1], lighting.specular[2]}) > 0;
        // The usual match of a Phong exponent to a microfacet lobe, whose width is the square of the roughness.
        const float roughness = shines ? std::pow(2 / (std::max(lighting.power, 0.0F) + 2), 0.25F) : 1;
        const bool painted = (material.flags & pack::Material::vertex_colors) != 0;
        Json surface = {{"baseColorFactor", color_of(painted ? material.vertex_tint : lighting.diffuse, 4)},
                        {"metallicFactor", 0},
                        {"roughnessFactor", json_of(roughness)}};
        add_texture(material, pack::TextureRole::diffuse, "baseColorTexture", surface);

        Json json = {{"name", pack_.text(material.name)},
                     {"pbrMetallicRoughness", surface},
                     {"emissiveFactor", color_of(lighting.emissive, 3)},
                     {"doubleSided", (material.flags & pack::Material::two_sided) != 0},
                     {"alphaMode", std::array{"OPAQUE", "MASK", "BLEND"}[static_cast<std::size_t>(material.blend)]}};
        if (material.blend == pack::Blend::masked) // Half a step down, so that it rounds up to the same reference.
            json["alphaCutoff"] = std::max(material.alpha_reference - 0.5, 0.0) / 255;
        add_texture(material, pack::TextureRole::normal, "normalTexture", json);
        if (add_texture(material, pack::TextureRole::emissive, "emissiveTexture", json))
            json["emissiveFactor"] = {1, 1, 1};
        else if (json["emissiveFactor"] != Json{0, 0, 0}) // Direct3D multiplies emitted light by the texture too.
            add_texture(material, pack::TextureRole::diffuse, "emissiveTexture", json);
        if ((material.flags & pack::Material::unlit) != 0) {
            json["extensions"]["KHR_materials_unlit"] = Json::object();
            file_.root["extensionsUsed"] = Json::array({"KHR_materials_unlit"});
        }
        return json;
    }

private:
    bool add_texture(const pack::Material& material, pack::TextureRole role, const char* key, Json& owner) {
        const pack::TextureSlot* slot = pack_.find_slot(material, role);
        if (slot == nullptr || images_[slot->texture].empty())
            return false;
        if (!added_images_.contains(slot->texture))
            added_images_[slot->texture] =
                file_.add_png(pack_.text(pack_.textures[slot->texture].name), images_[slot->texture][0]);
        const Index sampler =
            file_.add("samplers", {{"wrapS", wrap_of(slot->wrap_u)}, {"wrapT", wrap_of(slot->wrap_v)}});
        owner[key] = {
            {"index", file_.add("textures", {{"source", added_images_[slot->texture]}, {"sampler", sampler}})},
            {"texCoord", slot->uv_set}};
        return true;
    }

    const pack::Pack& pack_;
    const PackImages& images_;
    GlbFile& file_;
    std::map<Index, Index> added_images_;
};

} // namespace

void add_materials(const pack::Pack& pack, const PackImages& images, GlbFile& file) {
    MaterialWriter writer(pack, images, file);
    for (const pack::Material& material : pack.materials)
        file.add("materials", writer.describe(material));
}

} // namespace meshc
