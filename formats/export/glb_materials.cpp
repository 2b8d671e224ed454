#include "formats/export/glb_materials.h"

#include "formats/export/exported_images.h"
#include "formats/scene/specular.h"
#include "formats/support/srgb.h"

#include <algorithm>
#include <bit>
#include <map>
#include <set>

namespace meshc {
namespace {

constexpr const char* unlit_extension = "KHR_materials_unlit";
constexpr const char* strength_extension = "KHR_materials_emissive_strength";

/// The first `count` components, as glTF has them: linear, and from 0 to 1.
Json color_factor(const pack::Float4& srgb, std::size_t count) {
    const pack::Float4 linear = {srgb_to_linear(srgb[0]), srgb_to_linear(srgb[1]), srgb_to_linear(srgb[2]),
                                 std::clamp(srgb[3], 0.0F, 1.0F)};
    return json_of(std::span(linear).first(count));
}

int gl_wrap_mode(pack::Wrap wrap) {
    constexpr int gl_repeat = 10497;
    constexpr int gl_clamp_to_edge = 33071;
    constexpr int gl_mirrored_repeat = 33648;
    switch (wrap) {
    case pack::Wrap::clamp: return gl_clamp_to_edge;
    case pack::Wrap::mirror: return gl_mirrored_repeat;
    default: return gl_repeat;
    }
}

const char* alpha_mode(pack::Blend blend) {
    switch (blend) {
    case pack::Blend::masked: return "MASK";
    case pack::Blend::blended: return "BLEND";
    default: return "OPAQUE";
    }
}

/// Half a step down, so that it rounds up to the same reference.
double alpha_cutoff(const pack::Material& material) {
    return std::max(material.alpha_reference - 0.5, 0.0) / 255;
}

bool is_black(const pack::Float4& color) {
    return std::max({color[0], color[1], color[2]}) <= 0;
}

/// Linear, with each texel weighted by its alpha. White for an image that is wholly clear.
Vec3 mean_linear_color(const Image& image) {
    std::array<double, 256> linear{};
    for (std::size_t value = 0; value < linear.size(); ++value)
        linear[value] = srgb_to_linear(static_cast<float>(value) / 255);
    Vec3d sum(0);
    double total_weight = 0;
    for (const Texel& texel : image.texels) {
        const double weight = texel[3];
        sum += Vec3d(linear[texel[0]], linear[texel[1]], linear[texel[2]]) * weight;
        total_weight += weight;
    }
    return total_weight > 0 ? Vec3(sum / total_weight) : Vec3(1);
}

Json gl_sampler(const pack::TextureSlot& slot, pack::Filter filter) {
    constexpr int gl_nearest = 9728;
    constexpr int gl_nearest_mipmap_linear = 9986;
    Json sampler;
    sampler["wrapS"] = gl_wrap_mode(slot.wrap_u);
    sampler["wrapT"] = gl_wrap_mode(slot.wrap_v);
    if (filter == pack::Filter::point) {
        sampler["magFilter"] = gl_nearest;
        sampler["minFilter"] = gl_nearest_mipmap_linear;
    }
    return sampler;
}

class GlbMaterialWriter {
public:
    GlbMaterialWriter(const pack::Pack& pack, const PackImages& images, GlbFile& file)
        : pack_(pack), images_(pack, images), file_(file) {}

    void add(const pack::Material& material) {
        Json json;
        json["name"] = pack_.text(material.name);
        json["pbrMetallicRoughness"] = metallic_roughness(material);
        json["emissiveFactor"] = color_factor(material.lighting.emissive, 3);
        json["doubleSided"] = (material.flags & pack::Material::two_sided) != 0;
        json["alphaMode"] = alpha_mode(material.blend);
        if (material.blend == pack::Blend::masked)
            json["alphaCutoff"] = alpha_cutoff(material);
        if (const pack::TextureSlot* normal = images_.find_loaded_slot(material, pack::TextureRole::normal))
            json["normalTexture"] = add_texture(material, *normal);
        add_emissive_texture(material, json);
        if ((material.flags & pack::Material::unlit) != 0)
            add_extension(unlit_extension, Json::object(), json);
        file_.add("materials", std::move(json));
    }

private:
    void add_extension(const char* name, Json value, Json& material) {
        material["extensions"][name] = std::move(value);
        if (used_extensions_.insert(name).second)
            file_.add("extensionsUsed", name);
    }

    /// glTF's factor stops at 1, and the rest is its strength.
    void set_emissive_map_factor(const pack::Material& material, Json& json) {
        const pack::Float3 srgb = pack_.emissive_map_factor(pack_.materials.index_of(material));
        const Vec3 linear(srgb_factor_to_linear(srgb[0]), srgb_factor_to_linear(srgb[1]),
                          srgb_factor_to_linear(srgb[2]));
        const float strength = std::max({linear.r, linear.g, linear.b, 1.0F});
        const auto factor = std::bit_cast<pack::Float3>(linear / strength);
        json["emissiveFactor"] = json_of(factor);
        // glTF forbids a strength on an unlit material.
        if (strength > 1 && (material.flags & pack::Material::unlit) == 0)
            add_extension(strength_extension, {{"emissiveStrength", json_of(strength)}}, json);
    }

    Json metallic_roughness(const pack::Material& material) {
        const bool has_vertex_colors = (material.flags & pack::Material::vertex_colors) != 0;
        const pack::Float4& factor = has_vertex_colors ? material.vertex_tint : material.lighting.diffuse;
        const Finish finish = nearest_finish(mean_base_color(material, factor), material.lighting);
        Json json;
        json["baseColorFactor"] = color_factor(factor, 4);
        json["metallicFactor"] = json_of(finish.metalness);
        json["roughnessFactor"] = json_of(finish.roughness);
        if (const pack::TextureSlot* diffuse = images_.find_loaded_slot(material, pack::TextureRole::diffuse))
            json["baseColorTexture"] = add_texture(material, *diffuse);
        return json;
    }

    void add_emissive_texture(const pack::Material& material, Json& json) {
        if (const pack::TextureSlot* emissive = images_.find_loaded_slot(material, pack::TextureRole::emissive)) {
            json["emissiveTexture"] = add_texture(material, *emissive);
            set_emissive_map_factor(material, json);
            return;
        }
        // Direct3D multiplies emitted light by the diffuse texture too.
        const pack::TextureSlot* diffuse = images_.find_loaded_slot(material, pack::TextureRole::diffuse);
        if (diffuse != nullptr && !is_black(material.lighting.emissive))
            json["emissiveTexture"] = add_texture(material, *diffuse);
    }

    /// The linear colour that the material's factor and texture give on average.
    Vec3 mean_base_color(const pack::Material& material, const pack::Float4& factor) {
        const Vec3 color = srgb_to_linear(Vec3(factor[0], factor[1], factor[2]));
        const pack::TextureSlot* slot = images_.find_loaded_slot(material, pack::TextureRole::diffuse);
        if (slot == nullptr)
            return color;
        if (!mean_colors_.contains(slot->texture))
            mean_colors_[slot->texture] = mean_linear_color(images_.unchanged(slot->texture));
        return color * mean_colors_[slot->texture];
    }

    /// The glTF image of a slot's texture, added on first use.
    Index image_of(const pack::TextureSlot& slot) {
        const bool is_normal_map = slot.role == pack::TextureRole::normal;
        const auto [entry, is_new] = added_images_.try_emplace({slot.texture, is_normal_map}, 0);
        if (!is_new)
            return entry->second;
        const std::string name = pack_.text(pack_.textures[slot.texture].name);
        if (is_normal_map)
            entry->second = file_.add_png(name, images_.with_green_up(slot.texture));
        else
            entry->second = file_.add_png(name, images_.unchanged(slot.texture));
        return entry->second;
    }

    /// Returns the textureInfo object by which the material refers to it.
    Json add_texture(const pack::Material& material, const pack::TextureSlot& slot) {
        Json texture;
        texture["source"] = image_of(slot);
        texture["sampler"] = file_.add("samplers", gl_sampler(slot, pack_.filter_of(material, slot.role)));

        Json info;
        info["index"] = file_.add("textures", std::move(texture));
        info["texCoord"] = slot.uv_set;
        return info;
    }

    const pack::Pack& pack_;
    ExportedImages images_;
    GlbFile& file_;
    std::set<std::string_view> used_extensions_;
    std::map<std::pair<Index, bool>, Index> added_images_; ///< By the pack's texture, and whether as a normal map.
    std::map<Index, Vec3> mean_colors_;                    ///< By the pack's texture.
};

} // namespace

void add_glb_materials(const pack::Pack& pack, const PackImages& images, GlbFile& file) {
    GlbMaterialWriter writer(pack, images, file);
    for (const pack::Material& material : pack.materials)
        writer.add(material);
}

} // namespace meshc
