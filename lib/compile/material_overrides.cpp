#include "lib/compile/material_overrides.h"

#include "formats/support/text.h"
#include "lib/compile/select.h"

#include <algorithm>
#include <set>

namespace meshc {
namespace {

/// Colours that are scaled to the same brightness have one hue if no component differs by more.
constexpr float same_hue_tolerance = 0.02F;

/// The overrides that match one material.
class MatchingOverrides {
public:
    MatchingOverrides(std::span<const MaterialOverride> overrides, const std::string& name) {
        for (const MaterialOverride& entry : overrides)
            if (matches_any_wildcards(entry.match, name))
                entries_.push_back(&entry);
    }

    /// The last that sets the field, or one that sets nothing.
    template <class Value>
    const MaterialOverride& winner(std::optional<Value> MaterialOverride::*field) const {
        static const MaterialOverride nothing;
        const MaterialOverride* last = &nothing;
        for (const MaterialOverride* entry : entries_)
            if (entry->*field)
                last = entry;
        return *last;
    }

    template <class Value>
    std::optional<Value> value(std::optional<Value> MaterialOverride::*field) const {
        return winner(field).*field;
    }

private:
    std::vector<const MaterialOverride*> entries_;
};

// Colours

Vec3 rgb_part(const pack::Float4& color) {
    return {color[0], color[1], color[2]};
}

void set_rgb_part(Vec3 rgb, pack::Float4& color) {
    color = {rgb.r, rgb.g, rgb.b, color[3]};
}

float largest_component(Vec3 rgb) {
    return std::max({rgb.r, rgb.g, rgb.b});
}

/// The brightness of `term` over that of `diffuse`, up to 1.
float share_of_diffuse(Vec3 term, Vec3 diffuse) {
    if (largest_component(term) >= largest_component(diffuse))
        return 1;
    return largest_component(term) > 0 ? largest_component(term) / largest_component(diffuse) : 0;
}

bool has_same_hue(Vec3 a, Vec3 b) {
    if (largest_component(a) <= 0 || largest_component(b) <= 0)
        return false;
    const Vec3 difference = a / largest_component(a) - b / largest_component(b);
    return largest_component(glm::abs(difference)) <= same_hue_tolerance;
}

void recolor(const MaterialColor& color, Material& material) {
    pack::Lighting& lighting = material.lighting;
    const Vec3 rgb(color.rgb[0], color.rgb[1], color.rgb[2]);
    const Vec3 old_diffuse = rgb_part(lighting.diffuse);
    const Vec3 old_emissive = rgb_part(lighting.emissive);
    set_rgb_part(rgb, lighting.diffuse);
    set_rgb_part(rgb, material.vertex_tint);
    set_rgb_part(rgb * share_of_diffuse(rgb_part(lighting.ambient), old_diffuse), lighting.ambient);
    // MQO and .x models often emit a part of their own colour, to lighten their shadows.
    if (has_same_hue(old_emissive, old_diffuse))
        set_rgb_part(rgb * share_of_diffuse(old_emissive, old_diffuse), lighting.emissive);

    if (!color.alpha)
        return;
    lighting.diffuse[3] = *color.alpha;
    material.vertex_tint[3] = *color.alpha;
    if (*color.alpha < 1)
        material.blend.reset(); // The source's class may ignore alpha.
}

// Blending and sampling

std::optional<pack::Blend> forced_blend(BlendChoice choice) {
    switch (choice) {
    case BlendChoice::opaque: return pack::Blend::opaque;
    case BlendChoice::masked: return pack::Blend::masked;
    case BlendChoice::blended: return pack::Blend::blended;
    case BlendChoice::automatic: break;
    }
    return std::nullopt;
}

void override_blending(const MatchingOverrides& overrides, Material& material) {
    if (const std::optional<float> cutoff = overrides.value(&MaterialOverride::cutoff)) {
        material.alpha_cutoff = *cutoff;
        const bool is_translucent = material.lighting.diffuse[3] < 1; // An alpha test could remove all of it.
        if (!is_translucent)
            material.blend = pack::Blend::masked;
    }
    if (const std::optional<BlendChoice> choice = overrides.value(&MaterialOverride::blend)) {
        material.blend = forced_blend(*choice);
        material.forces_blend = material.blend.has_value();
    }
}

bool is_relief_map(const TextureUse& use) {
    return use.role == pack::TextureRole::normal || use.role == pack::TextureRole::bump;
}

void override_sampling(const MatchingOverrides& overrides, Material& material) {
    const std::optional<pack::Filter> filter = overrides.value(&MaterialOverride::filter);
    const std::optional<NormalGreen> green = overrides.value(&MaterialOverride::normal_green);
    for_each_texture(material, [&](TextureUse& use) {
        use.filter = filter.value_or(use.filter);
        if (is_relief_map(use))
            use.green = green.value_or(use.green);
    });
    if (const std::optional<TextureEncoding> format = overrides.value(&MaterialOverride::format))
        material.texture_format = format;
    if (const std::optional<std::uint32_t> size = overrides.value(&MaterialOverride::max_size))
        material.max_texture_size = size;
}

// Textures

/// What the meshes that show one material have.
struct UvCoverage {
    bool has_faces = false;
    bool has_uvs = false;
};

/// For each object. One that the pack will not have needs no warning.
std::vector<bool> find_shown_objects(const Scene& scene, const Settings& settings) {
    const std::vector<bool> included = match_nodes(scene.nodes, settings.include);
    const std::vector<bool> excluded = match_nodes(scene.nodes, settings.exclude);
    std::vector<bool> is_shown(scene.objects.size());
    for (Index index = 0; index < scene.nodes.size(); ++index) {
        const Node& node = scene.nodes[index];
        const bool is_wanted = settings.include.empty() ? !node.is_rigging : included[index];
        const bool is_hidden = !node.visible && !settings.include_hidden;
        if (!is_wanted || is_hidden || excluded[index])
            continue;
        for (const Index object : node.objects)
            is_shown[object] = true;
    }
    return is_shown;
}

std::vector<UvCoverage> find_uv_coverage(const Scene& scene, const Settings& settings) {
    const std::vector<bool> is_shown = find_shown_objects(scene, settings);
    std::vector<UvCoverage> coverage(scene.materials.size());
    for (Index object = 0; object < scene.objects.size(); ++object) {
        if (!is_shown[object])
            continue;
        const Mesh& mesh = scene.objects[object].mesh;
        const bool has_uvs = find_channel(mesh.corner_channels, ChannelKind::uv) != nullptr;
        for (const Index material : mesh.face_materials) {
            coverage[material].has_faces = true;
            coverage[material].has_uvs |= has_uvs;
        }
    }
    return coverage;
}

class SceneOverrider {
public:
    SceneOverrider(const Settings& settings, const std::string& file, OverrideImages& images, Scene& scene,
                   Diagnostics& diagnostics)
        : settings_(settings), file_(file), images_(images), scene_(scene), diagnostics_(diagnostics),
          coverage_(find_uv_coverage(scene, settings)) {}

    void apply(Index index) {
        Material& material = scene_.materials[index];
        const MatchingOverrides overrides(settings_.material_overrides, material.name);
        const bool had_texture = find_texture(material, pack::TextureRole::diffuse) != nullptr;
        override_texture(overrides.winner(&MaterialOverride::texture), index);
        override_normal_map(overrides.winner(&MaterialOverride::normal_map), index);
        override_sampling(overrides, material);

        // glTF calls a material opaque by default, which says nothing of a texture that it did not have.
        const bool has_first_texture = !had_texture && has_found_texture(material);
        if (has_first_texture && material.blend == pack::Blend::opaque)
            material.blend.reset();
        if (const std::optional<MaterialColor> color = overrides.value(&MaterialOverride::color))
            recolor(*color, material);
        else if (has_first_texture)
            recolor(MaterialColor(), material); // Its colour stood in for the texture, and would now stain it.
        override_blending(overrides, material);
        material.two_sided = overrides.value(&MaterialOverride::two_sided).value_or(material.two_sided);
        material.unlit = overrides.value(&MaterialOverride::unlit).value_or(material.unlit);
    }

private:
    bool has_found_texture(const Material& material) const {
        const TextureUse* const use = find_texture(material, pack::TextureRole::diffuse);
        return use != nullptr && scene_.images[use->image].found;
    }

    bool is_same_image(Index a, Index b) const {
        const ImageSource& first = scene_.images[a];
        const ImageSource& second = scene_.images[b];
        return a == b || (!first.embedded && !second.embedded && equal_ignoring_case(first.path, second.path));
    }

    Index add_image(const std::string& written, const Path& folder) {
        const ImageSource& image = images_.find(written, folder);
        const auto [entry, is_new] = added_images_.try_emplace(&image, count_of(scene_.images));
        if (is_new)
            scene_.images.push_back(image);
        return entry->second;
    }

    /// Whether the material can show a map that it did not have. If not, says so.
    bool check_uvs(Index index, const std::string& written) {
        if (!coverage_[index].has_faces || coverage_[index].has_uvs)
            return true;
        const std::string message =
            fmt::format(R"(material "{}" has no UVs, so it cannot show "{}"; export the model with UVs, or leave the )"
                        "material out of the override",
                        scene_.materials[index].name, written);
        diagnostics_.add({.severity = Severity::warning, .file = file_, .message = message, .code = "no-uvs"});
        return false;
    }

    void override_texture(const MaterialOverride& entry, Index index) {
        if (!entry.texture)
            return;
        const std::string& written = *entry.texture;
        Material& material = scene_.materials[index];
        if (const TextureUse* const old = find_texture(material, pack::TextureRole::diffuse))
            replace_image(old->image, written.empty() ? no_index : add_image(written, entry.folder), material);
        else if (!written.empty() && check_uvs(index, written))
            material.textures.push_back({.image = add_image(written, entry.folder)});
    }

    /// Exporters often name the diffuse image in other roles too. `no_index` removes it from them all.
    void replace_image(Index old_image, Index new_image, Material& material) const {
        for (TextureUse& use : material.textures) {
            // As an opacity map it only asked for its own alpha, which the new image brings with it.
            if (is_same_image(use.image, old_image))
                use.image = use.role == pack::TextureRole::opacity ? no_index : new_image;
        }
        std::erase_if(material.textures, [](const TextureUse& use) { return use.image == no_index; });
    }

    /// It replaces a bump map too, since many formats keep a normal map in that role.
    void override_normal_map(const MaterialOverride& entry, Index index) {
        if (!entry.normal_map)
            return;
        const std::string& written = *entry.normal_map;
        Material& material = scene_.materials[index];
        const TextureUse* old = find_texture(material, pack::TextureRole::normal);
        if (old == nullptr)
            old = find_texture(material, pack::TextureRole::bump);
        const TextureUse* const pattern = old != nullptr ? old : find_texture(material, pack::TextureRole::diffuse);
        TextureUse use = pattern != nullptr ? *pattern : TextureUse();
        const bool is_wanted = !written.empty() && (old != nullptr || check_uvs(index, written));
        std::erase_if(material.textures, is_relief_map);
        if (!is_wanted)
            return;
        use.role = pack::TextureRole::normal;
        use.normal_scale = 1;
        use.image = add_image(written, entry.folder);
        material.textures.push_back(use);
    }

    const Settings& settings_;
    const std::string& file_;
    OverrideImages& images_;
    Scene& scene_;
    Diagnostics& diagnostics_;
    std::vector<UvCoverage> coverage_; ///< For each material.
    std::map<const ImageSource*, Index> added_images_;
};

} // namespace

void override_materials(const Settings& settings, const std::string& file, OverrideImages& images, Scene& scene,
                        Diagnostics& diagnostics) {
    SceneOverrider overrider(settings, file, images, scene, diagnostics);
    for (Index index = 0; index < scene.materials.size(); ++index)
        overrider.apply(index);
}

std::optional<std::string> describe_unmatched(std::span<const MaterialOverride> overrides,
                                              std::span<const std::string> material_names) {
    std::set<std::string> unmatched;
    for (const MaterialOverride& entry : overrides) {
        for (const std::string& pattern : entry.match) {
            const auto matches = [&](const std::string& name) { return matches_wildcards(pattern, name); };
            if (std::none_of(material_names.begin(), material_names.end(), matches))
                unmatched.insert(pattern);
        }
    }
    if (unmatched.empty() || material_names.empty())
        return std::nullopt;
    return fmt::format("no material matches {}; the names are {}", quoted_names(unmatched),
                       quoted_names({material_names.begin(), material_names.end()}));
}

} // namespace meshc
