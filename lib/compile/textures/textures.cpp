// Chooses each material's blend class and texture slots.
#include "lib/compile/textures/textures.h"

#include "lib/compile/textures/loaded_images.h"
#include "lib/compile/textures/texture_encoder.h"

#include <algorithm>
#include <cmath>

namespace meshc {
namespace {

using pack::Blend;
using pack::TextureRole;

constexpr std::string_view missing_texture_advice = "put it beside the model, or name its folder with --texture-path";

/// The one texture that gives a material its colour and alpha: its diffuse image, merged with any opacity image.
struct BaseTexture {
    Index image = no_index;                         ///< `no_index` if the material has neither.
    TextureRole source_role = TextureRole::diffuse; ///< The texture whose UV set and wrap modes it takes.
    Blend alpha_class = Blend::opaque;
};

bool is_srgb_role(TextureRole role) {
    return role == TextureRole::diffuse || role == TextureRole::emissive || role == TextureRole::specular;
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

/// A material that does not say how it blends follows the alpha of its base texture.
pack::Material material_record(const Material& material, const BaseTexture& base) {
    pack::Material record{};
    record.lighting = material.lighting;
    record.vertex_tint = material.vertex_tint;
    record.blend = material.blend.value_or(base.alpha_class);
    if (record.blend == Blend::masked)
        record.alpha_reference = static_cast<Index>(std::ceil(material.alpha_cutoff * 255));
    record.flags = material_flags(material);
    return record;
}

/// The texture keeps its alpha only if it has some, and the material uses it.
TexelUse base_texel_use(const pack::Material& record, const BaseTexture& base) {
    if (record.blend == Blend::opaque || base.alpha_class == Blend::opaque)
        return {};
    return {.srgb = true, .blend = record.blend, .alpha_reference = record.alpha_reference};
}

CompiledSlot make_slot(TextureRole role, Index texture, const TextureUse& use) {
    return {{role, texture, use.uv_set, use.wrap_u, use.wrap_v}, use.filter};
}

class MaterialCompiler {
public:
    MaterialCompiler(const Scene& scene, const Settings& settings, Diagnostics& diagnostics)
        : settings_(settings), diagnostics_(diagnostics), images_(scene, settings), encoder_(settings, images_) {}

    CompiledMaterial compile(const Material& material) {
        for (const TextureUse& use : material.textures)
            report_image(material, images_[images_.index_of(use)]);

        const BaseTexture base = base_texture(material);
        const pack::Material record = material_record(material, base);
        const TexelUse base_use = base_texel_use(record, base);
        if (base_use.blend == Blend::blended && settings_.texture_format == TextureEncoding::dxt1)
            warn_of_lost_alpha(material);
        return {.name = material.name, .record = record, .slots = make_slots(material, base, base_use)};
    }

    /// Call after the last material.
    std::vector<CompiledTexture> encode_textures() const { return encoder_.encode_all(); }

private:
    void warn_of_lost_alpha(const Material& material) {
        diagnostics_.warn(
            "alpha-lost",
            fmt::format("material \"{}\" is partly clear, but DXT1 keeps one bit of alpha; use --texture-format auto",
                        material.name));
    }

    void warn_of_image(const LoadedImage& image, const char* code, const std::string& message) {
        diagnostics_.add({.severity = Severity::warning, .file = image.named_by, .message = message, .code = code});
    }

    void warn_of_rival(const LoadedImage& image) {
        warn_of_image(image, "ambiguous-texture",
                      fmt::format("{} is used, but {} could also be meant; name the right folder with --texture-path",
                                  image.location, to_text(image.rival)));
    }

    void report_image(const Material& material, const LoadedImage& image) {
        const std::string subject = fmt::format("material \"{}\" uses \"{}\"", material.name, image.name);
        if (!image.rival.empty())
            warn_of_rival(image);
        if (!image.shadowed.empty())
            diagnostics_.note("ambiguous-texture",
                              fmt::format("{} is used, but the model's whole path names {}, which differs; if that is "
                                          "meant, name the folder that the path counts from with --texture-path",
                                          image.location, to_text(image.shadowed)));
        if (image.error) {
            const char* const reason = image.error->what();
            if (image.error->code == std::string_view("image-too-large"))
                throw Error("image-too-large", fmt::format("{}, but {}", subject, reason), 0, image.named_by);
            warn_of_image(image, "bad-image", fmt::format("{}, which is left out: {}", subject, reason));
        } else if (!image.file) {
            diagnostics_.add({.severity = Severity::warning,
                              .file = image.named_by,
                              .message = fmt::format("{}, which cannot be found; {}", subject, missing_texture_advice),
                              .code = "missing-texture",
                              .missing_file = image.written_path});
        }
    }

    /// `no_index` if the material has no texture in this role, or its image is missing or damaged.
    Index usable_image(const Material& material, TextureRole role) const {
        for (const TextureUse& use : material.textures) {
            if (use.role != role)
                continue;
            const Index image = images_.index_of(use);
            return images_[image].is_usable() ? image : no_index;
        }
        return no_index;
    }

    BaseTexture base_texture(const Material& material) {
        const Index color = usable_image(material, TextureRole::diffuse);
        const Index opacity = usable_image(material, TextureRole::opacity);
        if (color == no_index && opacity == no_index)
            return {};
        const Index image = opacity == no_index ? color : images_.find_or_merge(color, opacity);
        return {.image = image,
                .source_role = color == no_index ? TextureRole::opacity : TextureRole::diffuse,
                .alpha_class = images_[image].alpha_class};
    }

    /// Sorted by role. An image that is stored by name cannot be merged, so it always gets a slot of its own.
    std::vector<CompiledSlot> make_slots(const Material& material, const BaseTexture& base, const TexelUse& base_use) {
        std::vector<CompiledSlot> slots;
        for (const TextureUse& use : material.textures) {
            const Index image = images_.index_of(use);
            const bool is_part_of_base = use.role == TextureRole::diffuse || use.role == TextureRole::opacity;
            const bool is_separate_texture = !is_part_of_base && images_[image].is_usable();
            if (is_separate_texture || encoder_.stores_name_only(image)) {
                const Index texture = encoder_.request(image, {.srgb = is_srgb_role(use.role)});
                slots.push_back(make_slot(use.role, texture, use));
            } else if (base.image != no_index && use.role == base.source_role) {
                const Index texture = encoder_.request(base.image, base_use);
                slots.push_back(make_slot(TextureRole::diffuse, texture, use));
            }
        }
        std::sort(slots.begin(), slots.end(),
                  [](const CompiledSlot& a, const CompiledSlot& b) { return a.record.role < b.record.role; });
        return slots;
    }

    const Settings& settings_;
    Diagnostics& diagnostics_;
    LoadedImages images_;
    TextureEncoder encoder_;
};

} // namespace

std::vector<CompiledMaterial> compile_materials(const Scene& scene, const Settings& settings,
                                                std::vector<CompiledTexture>& textures, Diagnostics& diagnostics) {
    MaterialCompiler compiler(scene, settings, diagnostics);
    std::vector<CompiledMaterial> materials;
    for (const Material& material : scene.materials)
        materials.push_back(compiler.compile(material));
    textures = compiler.encode_textures();
    return materials;
}

void replace_texture_advice(Diagnostic& missing, const std::string& advice) {
    MESHC_ASSERT(missing.message.ends_with(missing_texture_advice));
    missing.message.resize(missing.message.size() - missing_texture_advice.size());
    missing.message += advice;
}

} // namespace meshc
