#include "lib/compile/textures/textures.h"

#include "formats/image/alpha.h"
#include "formats/image/resample.h"
#include "formats/support/system/parallel.h"
#include "lib/compile/textures/mips.h"

namespace meshc {
namespace {

using pack::Blend;
using pack::TextureRole;
using pack::TextureStorage;

/// The texels of one file, or of a colour and an opacity file merged.
struct Picture {
    std::string name;
    std::optional<FileContents> file{};
    bool is_embedded = false;
    DecodedImage decoded{};
    Blend alpha = Blend::opaque;
    std::optional<Error> fault{};
    std::string model{};    ///< The file that named it first.
    std::string location{}; ///< With its name, tells it from other files. Empty if it was not found.

    bool is_usable() const { return !decoded.image.texels.empty(); }
};

const TextureUse* find_use(const Material& material, TextureRole role) {
    for (const TextureUse& use : material.textures)
        if (use.role == role)
            return &use;
    return nullptr;
}

/// Looks beside the model that named the image, and then beside the one that it adds to.
Picture open_picture(const ImageSource& source) {
    Picture picture{.name = portable_name(source.path),
                    .file = source.embedded,
                    .is_embedded = source.embedded.has_value(),
                    .model = source.named_by->path};
    try {
        for (ModelFile* model = source.named_by.get(); model != nullptr; model = model->main_model.get()) {
            if (picture.file)
                break;
            if (const std::optional<SideFiles::Found> found = model->side_files.open(source.path)) {
                picture.name = found->name;
                picture.file = found->contents;
                picture.location = found->path.empty() ? model->path : to_text(found->path);
            }
        }
    } catch (const Error& error) {
        picture.fault = error;
    }
    return picture;
}

void decode(Picture& picture) {
    try {
        if (picture.file)
            picture.decoded = decode_image(picture.file->bytes);
        picture.alpha = classify_alpha(picture.decoded.image);
    } catch (const Error& error) {
        picture.fault = error;
    }
}

/// With no colours, the result is white.
Picture merge(const Picture* colors, const Picture& opacity) {
    Image white(1, 1);
    white.texels[0] = {255, 255, 255, 255};
    const Image &base = colors != nullptr ? colors->decoded.image : white, &alpha = opacity.decoded.image;
    const Index width = std::max(base.width, alpha.width), height = std::max(base.height, alpha.height);
    Picture merged{colors != nullptr ? colors->name : opacity.name, {}, true, {resample(base, width, height, true)}};
    merge_opacity(resample(alpha, width, height, false), merged.decoded.image);
    merged.alpha = classify_alpha(merged.decoded.image);
    return merged;
}

class MaterialCompiler {
public:
    MaterialCompiler(const Settings& settings, Diagnostics& diagnostics)
        : settings_(settings), diagnostics_(diagnostics) {}

    /// Reads each file once, however many materials name it, and in whatever spelling.
    void load_images(const Scene& scene) {
        of_images_.assign(scene.images.size(), no_index);
        for (const Material& material : scene.materials)
            for (const TextureUse& use : material.textures)
                if (of_images_[use.image] == no_index)
                    of_images_[use.image] = add_picture(scene.images[use.image]);
        parallel_tasks(pictures_.size(), [&](Index picture) { decode(pictures_[picture]); });
    }

    CompiledMaterial compile(const Material& material) {
        for (const TextureUse& use : material.textures)
            report_fault(material, pictures_[of_images_[use.image]]);
        const Index surface = surface_of(material);
        const Blend blend = material.blend.value_or(surface == no_index ? Blend::opaque : pictures_[surface].alpha);
        const Index reference = blend == Blend::masked ? static_cast<Index>(std::ceil(material.alpha_cutoff * 255)) : 0;
        const Index flags = (material.two_sided ? pack::Material::two_sided : 0) |
                            (material.unlit ? pack::Material::unlit : 0) |
                            (material.vertex_colors ? pack::Material::vertex_colors : 0);
        CompiledMaterial compiled{material.name,
                                  {0, material.lighting, material.vertex_tint, blend, reference, flags, {}}};

        const TexelUse surface_use =
            surface == no_index || blend == Blend::opaque || pictures_[surface].alpha == Blend::opaque
                ? TexelUse{}
                : TexelUse{true, blend, reference};
        if (surface_use.blend == Blend::blended && settings_.texture_format == TextureEncoding::dxt1)
            diagnostics_.warn(
                "alpha-lost",
                fmt::format(
                    "material \"{}\" is partly clear, but DXT1 keeps one bit of alpha; use --texture-format auto",
                    material.name));
        add_slots(material, surface, surface_use, compiled.slots);
        return compiled;
    }

    std::vector<CompiledTexture> encode_textures() const {
        std::vector<CompiledTexture> textures(wanted_.size());
        const std::vector<std::pair<Wanted, Index>> all(wanted_.begin(), wanted_.end());
        parallel_tasks(all.size(), [&](Index at) {
            const auto& [picture, use] = all[at].first;
            textures[all[at].second] = encode(pictures_[picture], use);
        });
        return textures;
    }

private:
    using Wanted = std::pair<Index, TexelUse>;

    /// Gives the number of the image's picture, which is new unless an earlier image is the same file.
    Index add_picture(const ImageSource& source) {
        MESHC_ASSERT(source.named_by != nullptr);
        const Index next = count_of(pictures_);
        if (source.embedded) {
            pictures_.push_back(open_picture(source));
            return next;
        }
        const auto [by_path, is_new_path] = by_path_.try_emplace({source.named_by->path, source.path}, next);
        if (is_new_path) {
            Picture picture = open_picture(source);
            const auto [by_file, is_new_file] = by_file_.try_emplace({picture.location, picture.name}, next);
            if (is_new_file)
                pictures_.push_back(std::move(picture));
            by_path->second = by_file->second;
        }
        return by_path->second;
    }

    void report_fault(const Material& material, const Picture& picture) {
        const std::string subject = fmt::format("material \"{}\" uses \"{}\"", material.name, picture.name);
        if (picture.fault && picture.fault->code == std::string_view("image-too-large"))
            throw Error("image-too-large", fmt::format("{}, but {}", subject, picture.fault->what()), 0, picture.model);
        const auto warn = [&](const char* code, const std::string& message) {
            diagnostics_.add({Severity::warning, picture.model, 0, subject + message, code});
        };
        if (picture.fault)
            warn("bad-image", fmt::format(", which is left out: {}", picture.fault->what()));
        else if (!picture.file)
            warn("missing-texture",
                 ", which cannot be found; put it beside the model, or name its folder with --texture-path");
    }

    /// An image inside the model has no file that a name could stand for.
    bool is_named(const Picture& picture) const {
        return settings_.textures == TextureStorage::named && !picture.is_embedded;
    }

    Index usable_picture(const Material& material, TextureRole role) const {
        const TextureUse* use = find_use(material, role);
        return use != nullptr && pictures_[of_images_[use->image]].is_usable() ? of_images_[use->image] : no_index;
    }

    /// The picture that has the material's colours and alpha, or `no_index`.
    Index surface_of(const Material& material) {
        const Index colors = usable_picture(material, TextureRole::diffuse),
                    opacity = usable_picture(material, TextureRole::opacity);
        if (opacity == no_index)
            return colors;
        const auto [entry, is_new] = merged_.try_emplace({colors, opacity}, count_of(pictures_));
        if (is_new)
            pictures_.push_back(merge(colors == no_index ? nullptr : &pictures_[colors], pictures_[opacity]));
        return entry->second;
    }

    void add_slots(const Material& material, Index surface, const TexelUse& surface_use,
                   std::vector<pack::TextureSlot>& slots) {
        const auto add = [&](const TextureUse& use, TextureRole role, Index picture, const TexelUse& texel_use) {
            const Wanted wanted{picture, is_named(pictures_[picture]) ? TexelUse{texel_use.srgb} : texel_use};
            slots.push_back({role, wanted_.try_emplace(wanted, count_of(wanted_)).first->second, use.uv_set, use.wrap_u,
                             use.wrap_v});
        };
        const bool has_colors = usable_picture(material, TextureRole::diffuse) != no_index;
        for (const TextureUse& use : material.textures) {
            const Index picture = of_images_[use.image];
            const bool srgb = use.role == TextureRole::diffuse || use.role == TextureRole::emissive ||
                              use.role == TextureRole::specular;
            const bool of_surface = use.role == TextureRole::diffuse || use.role == TextureRole::opacity;
            if (is_named(pictures_[picture]) || (!of_surface && pictures_[picture].is_usable()))
                add(use, use.role, picture, {srgb});
            else if (surface != no_index && use.role == (has_colors ? TextureRole::diffuse : TextureRole::opacity))
                add(use, TextureRole::diffuse, surface, surface_use);
        }
        std::sort(slots.begin(), slots.end(), [](const auto& a, const auto& b) { return a.role < b.role; });
    }

    CompiledTexture encode(const Picture& picture, const TexelUse& use) const {
        if (is_named(picture))
            return {picture.name,
                    TextureStorage::named,
                    use.srgb,
                    {},
                    fingerprint(fmt::format("{} {}", use.srgb, picture.name))};
        CompiledTexture texture{picture.name, TextureStorage::embedded, use.srgb,
                                make_mips(picture.decoded, use, settings_)};
        const MipChain& chain = texture.chain;
        texture.identity =
            fingerprint(fmt::format("{} {} {} {} {}", fingerprint(as_text(chain.bytes)),
                                    static_cast<Index>(chain.format), chain.width, chain.height, use.srgb));
        if (settings_.textures == TextureStorage::external) {
            texture.storage = TextureStorage::external;
            texture.name = fmt::format("{:016x}.dds", texture.identity);
        }
        return texture;
    }

    const Settings& settings_;
    Diagnostics& diagnostics_;
    std::vector<Picture> pictures_;
    std::vector<Index> of_images_;                                 ///< The picture of each of the scene's images.
    std::map<std::pair<std::string, std::string>, Index> by_path_; ///< By the model, and the path that it wrote.
    std::map<std::pair<std::string, std::string>, Index> by_file_; ///< By location and name.
    std::map<std::pair<Index, Index>, Index> merged_;
    std::map<Wanted, Index> wanted_; ///< The number of each texture.
};

} // namespace

std::vector<CompiledMaterial> compile_materials(const Scene& scene, const Settings& settings,
                                                std::vector<CompiledTexture>& textures, Diagnostics& diagnostics) {
    MaterialCompiler compiler(settings, diagnostics);
    compiler.load_images(scene);
    std::vector<CompiledMaterial> materials;
    for (const Material& material : scene.materials)
        materials.push_back(compiler.compile(material));
    textures = compiler.encode_textures();
    return materials;
}

} // namespace meshc
