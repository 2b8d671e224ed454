#include "lib/compile/textures/compiled_materials.h"

#include "formats/scene/specular.h"
#include "formats/support/srgb.h"
#include "lib/compile/textures/image_messages.h"
#include "lib/compile/textures/model_textures.h"

#include <algorithm>

namespace meshc {
namespace {

using pack::TextureRole;

/// Enough to find the mean of a map to a few hundredths.
constexpr Index mean_sample_count = 512;

bool is_part_of_base(const TextureUse& use) {
    return use.role == TextureRole::diffuse || use.role == TextureRole::opacity;
}

void set_rgb(const pack::Float3& rgb, pack::Float4& color) {
    std::copy(rgb.begin(), rgb.end(), color.begin());
}

std::uint32_t material_flags(const Material& material) {
    std::uint32_t flags = 0;
    if (material.two_sided)
        flags |= pack::Material::two_sided;
    if (material.unlit)
        flags |= pack::Material::unlit;
    if (material.vertex_colors)
        flags |= pack::Material::vertex_colors;
    return flags;
}

class MaterialCompiler {
public:
    MaterialCompiler(const Scene& scene, const SurfaceSampler& surface, const Layout& layout, const Settings& settings,
                     TextureCache& cache, Diagnostics& diagnostics)
        : materials_(scene.materials), surface_(surface), layout_(layout), settings_(settings),
          diagnostics_(diagnostics), images_(scene, settings) {
        for (Index material = 0; material < materials_.size(); ++material)
            add_requests(material);
        results_ = make_textures(requests_, materials_, images_, surface, settings, cache);
    }

    CompiledMaterials compile(const std::vector<bool>& has_vertex_alpha) {
        for (Index index = 0; index < materials_.size(); ++index) {
            const Material& material = materials_[index];
            for_each_texture(material, [&](const TextureUse& use) { report(material, use); });
            compiled_.materials.push_back({.name = material.name,
                                           .record = make_record(index),
                                           .slots = make_slots(material),
                                           .has_lost_alpha = loses_alpha(material),
                                           .emissive_map = make_emissive_map(material)});
            compiled_.blend_rules.push_back(make_rule(material, has_vertex_alpha[index]));
        }
        return std::move(compiled_);
    }

private:
    /// An embedded image has no file that a name could refer to.
    bool stores_name_only(const TextureUse& use) const {
        return settings_.textures == pack::TextureStorage::named && !image_of(use).is_embedded;
    }

    const LoadedImage& image_of(const TextureUse& use) const { return images_[images_.index_of(use)]; }
    const TextureResult& result_of(const TextureUse& use) const { return results_[request_indices_.at(&use)]; }

    void add_request(const TextureRequest& request) {
        for (const TextureUse* use : {request.color, request.opacity})
            if (use != nullptr)
                request_indices_[use] = count_of(requests_);
        requests_.push_back(request);
    }

    /// The diffuse and opacity images make one texture, the base.
    void add_requests(Index index) {
        const Material& material = materials_[index];
        const TextureUse* const color = find_texture(material, TextureRole::diffuse);
        const TextureUse* const opacity = find_texture(material, TextureRole::opacity);
        if (color != nullptr || opacity != nullptr)
            add_request({index, color, opacity, !stores_name_only(color != nullptr ? *color : *opacity)});
        for (const TextureUse& use : material.textures)
            if (!is_part_of_base(use))
                add_request({.material = index, .color = &use, .needs_texels = !stores_name_only(use)});
        for_each_texture(material, [&](const TextureUse& use) {
            if (!request_indices_.contains(&use)) // A map of metalness or roughness.
                add_request({.material = index, .color = &use, .needs_texels = false});
        });
    }

    /// Null if the material has none that can be used.
    const TextureResult* find_base(const Material& material) const {
        const auto use = std::find_if(material.textures.begin(), material.textures.end(), is_part_of_base);
        if (use == material.textures.end() || !result_of(*use).facts->is_usable())
            return nullptr;
        return &result_of(*use);
    }

    void report(const Material& material, const TextureUse& use) {
        const Index request = request_indices_.at(&use);
        const ImageFacts& facts = *results_[request].facts;
        const bool is_opacity = &use == requests_[request].opacity;
        report_image(material, image_of(use), is_opacity ? facts.opacity : facts.color, diagnostics_);
    }

    /// The mean of an image over a material's surface, from 0 to 1; white if the image cannot be used.
    Vec4 mean_color(Index material, const TextureUse& use, bool srgb) const {
        const Image& thumbnail = result_of(use).facts->thumbnail;
        if (thumbnail.texels.empty())
            return Vec4(1);
        const TexturedMaterial user{material, &use};
        std::vector<Texel> texels;
        for (const SurfaceSample& sample : surface_.sample({&user, 1}, mean_sample_count))
            texels.push_back(thumbnail.texels[sample.texel_index(thumbnail.width, thumbnail.height)]);
        if (texels.empty())
            texels.assign(thumbnail.texels.begin(), thumbnail.texels.end());

        glm::dvec4 sum(0);
        for (const Texel& texel : texels) {
            const Vec3 color = Vec3(texel[0], texel[1], texel[2]) / 255.0F;
            sum += Vec4(srgb ? srgb_to_linear(color) : color, static_cast<float>(texel[3]) / 255);
        }
        return sum / static_cast<double>(texels.size());
    }

    float mean_factor(Index material, const MappedFactor& mapped) const {
        if (!mapped.map)
            return mapped.factor;
        if (!result_of(*mapped.map).facts->is_usable())
            return mapped.without_map.value_or(mapped.factor);
        return mapped.factor * mean_color(material, *mapped.map, /*srgb=*/false)[static_cast<int>(mapped.channel)];
    }

    void convert_to_specular(Index index, const MetalRoughness& terms, pack::Lighting& lighting) const {
        const float metalness = mean_factor(index, terms.metalness);
        Vec3 base_color = srgb_to_linear(Vec3(lighting.diffuse[0], lighting.diffuse[1], lighting.diffuse[2]));
        // Direct3D adds the highlight after the texture, so the texture's colour must be in it already.
        const TextureUse* const texture = find_texture(materials_[index], TextureRole::diffuse);
        if (texture != nullptr && metalness > 0)
            base_color *= Vec3(mean_color(index, *texture, /*srgb=*/true));
        set_specular(base_color, {metalness, mean_factor(index, terms.roughness)}, lighting);
    }

    /// Null unless the material has a map in this role that gets a slot, and whose UV set is stored.
    const TextureUse* find_drawn_map(const Material& material, TextureRole role) const {
        const TextureUse* const use = find_texture(material, role);
        if (use == nullptr || layout_.find(pack::Semantic::uv, use->uv_set) == nullptr)
            return nullptr;
        const bool has_slot = stores_name_only(*use) || result_of(*use).encoded != nullptr;
        return has_slot ? use : nullptr;
    }

    pack::EmissiveMap make_emissive_map(const Material& material) const {
        const TextureUse* const use = find_drawn_map(material, TextureRole::emissive);
        return use != nullptr && use->factor ? pack::EmissiveMap{*use->factor} : pack::unscaled_emissive_map;
    }

    /// The specular colour becomes the factor of its map.
    void apply_specular_map(Index index, pack::Lighting& lighting) const {
        const TextureUse* const specular = find_drawn_map(materials_[index], TextureRole::specular);
        // With a power of 0, Direct3D would spread the highlight over the whole lit side.
        if (specular == nullptr || lighting.power <= 0)
            return;
        if (specular->factor)
            set_rgb(*specular->factor, lighting.specular);
        if (specular->has_glossiness_in_alpha) {
            const float glossiness = mean_color(index, *specular, /*srgb=*/false).a;
            lighting.power = std::max(lighting.power * glossiness, min_specular_power);
        }
    }

    pack::Material make_record(Index index) const {
        const Material& material = materials_[index];
        pack::Material record{};
        record.lighting = material.lighting;
        apply_specular_map(index, record.lighting);
        // The vertex colour multiplies the ambient colour, which must not hold the diffuse colour that it replaces.
        if (material.vertex_colors && material.has_copied_ambient)
            std::copy_n(material.vertex_tint.begin(), 3, record.lighting.ambient.begin());
        if (material.metal_roughness && !material.unlit)
            convert_to_specular(index, *material.metal_roughness, record.lighting);
        record.vertex_tint = material.vertex_tint;
        record.flags = material_flags(material);
        return record;
    }

    BlendRule make_rule(const Material& material, bool has_vertex_alpha) const {
        const TextureResult* const base = find_base(material);
        if (base == nullptr)
            return make_blend_rule(material, {}, has_vertex_alpha);
        const BaseAlpha alpha{.map = {base->facts, &base->facts->alpha},
                              .use = *base->use,
                              .has_uvs = layout_.find(pack::Semantic::uv, base->use->uv_set) != nullptr};
        return make_blend_rule(material, alpha, has_vertex_alpha);
    }

    bool loses_alpha(const Material& material) const {
        const TextureResult* const base = find_base(material);
        return base != nullptr && base->encoded != nullptr && base->settings.keeps_alpha &&
               base->settings.format == TextureEncoding::dxt1;
    }

    Index add_texture(CompiledTexture texture) {
        compiled_.textures.push_back(std::move(texture));
        return count_of(compiled_.textures) - 1;
    }

    Index add_named_texture(const TextureUse& use, TextureRole role) {
        const std::string& name = image_of(use).name;
        const bool srgb = is_srgb_role(role);
        return add_texture({.name = name,
                            .storage = pack::TextureStorage::named,
                            .srgb = srgb,
                            .identity = fingerprint(fmt::format("{} {}", srgb, name))});
    }

    Index add_encoded_texture(const TextureResult& result) {
        CompiledTexture texture{.name = image_of(*result.use).name,
                                .srgb = is_srgb_role(result.role),
                                .chain = {result.encoded, &result.encoded->chain},
                                .identity = result.encoded->identity};
        if (settings_.textures == pack::TextureStorage::external) {
            texture.storage = pack::TextureStorage::external;
            texture.name = fmt::format("{:016x}.dds", texture.identity);
        }
        return add_texture(std::move(texture));
    }

    void check_normal_map(const Material& material, const TextureResult& result) {
        const std::string subject = fmt::format("material \"{}\" has a normal map", material.name);
        const bool has_tangents = layout_.find(pack::Semantic::tangent) != nullptr;
        if (!has_tangents)
            diagnostics_.note("no-tangents", subject + ", which will not be drawn, since the layout has no tangents; "
                                                       "pass --layout tangent");
        else if (result.use->uv_set != 0)
            diagnostics_.note("no-tangents",
                              fmt::format("{} on uv{}, but it is drawn with the tangents of uv0, so its bumps may "
                                          "lean the wrong way; put it on the first UV set",
                                          subject, result.use->uv_set));
        if (!stores_name_only(*result.use))
            return;
        if (result.settings.flips_green)
            diagnostics_.note("normal-map-unchanged", subject +
                                                          " whose green points against the pack's binormal, and "
                                                          "--textures names cannot flip it; flip it in the image, or "
                                                          "pass --textures external");
        if (result.settings.normal_scale != 1)
            diagnostics_.note(
                "normal-map-unchanged",
                fmt::format("{} with a scale of {}, which --textures names cannot apply; apply it to the image, "
                            "or pass --textures external",
                            subject, result.settings.normal_scale));
    }

    /// Sorted by role. An image that is stored by name cannot be merged, so it always gets a slot of its own.
    std::vector<CompiledSlot> make_slots(const Material& material) {
        std::vector<CompiledSlot> slots;
        for (const TextureUse& use : material.textures) {
            const TextureResult& result = result_of(use);
            const bool is_named = stores_name_only(use);
            if (!is_named && (result.encoded == nullptr || result.use != &use))
                continue;
            const TextureRole role = is_named && is_part_of_base(use) ? use.role : result.role;
            const Index texture = is_named ? add_named_texture(use, role) : add_encoded_texture(result);
            slots.push_back({{role, texture, use.uv_set, use.wrap_u, use.wrap_v}, use.filter});
            if (role == TextureRole::normal)
                check_normal_map(material, result);
        }
        std::sort(slots.begin(), slots.end(),
                  [](const CompiledSlot& a, const CompiledSlot& b) { return a.record.role < b.record.role; });
        return slots;
    }

    std::span<const Material> materials_;
    const SurfaceSampler& surface_;
    const Layout& layout_;
    const Settings& settings_;
    Diagnostics& diagnostics_;
    LoadedImages images_;
    std::vector<TextureRequest> requests_;
    std::map<const TextureUse*, Index> request_indices_; ///< Only for looking up, so its order does not matter.
    std::vector<TextureResult> results_;                 ///< One for each request.
    CompiledMaterials compiled_;
};

} // namespace

CompiledMaterials compile_materials(const Scene& scene, std::span<const PlacedMesh> placed,
                                    std::span<const IndexedMesh> meshes, const Layout& layout, const Settings& settings,
                                    TextureCache& cache, Diagnostics& diagnostics) {
    const Index material_count = count_of(scene.materials);
    // Without images, nothing is sampled, and the meshes need not be measured.
    const std::size_t sampled_count = scene.images.empty() ? 0 : meshes.size();
    const SurfaceSampler surface(placed.first(sampled_count), meshes.first(sampled_count), material_count);
    MaterialCompiler compiler(scene, surface, layout, settings, cache, diagnostics);
    return compiler.compile(find_vertex_alpha(meshes, material_count));
}

} // namespace meshc
