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

    bool is_usable() const { return !decoded.image.texels.empty(); }
};

const TextureUse* find_use(const Material& material, TextureRole role) {
    for (const TextureUse& use : material.textures)
        if (use.role == role)
            return &use;
    return nullptr;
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
    void load_images(const Scene& scene, SideFiles& side_files) {
        std::map<std::string, Index> by_path, by_name;
        of_images_.resize(scene.images.size());
        for (const Material& material : scene.materials) {
            for (const TextureUse& use : material.textures) {
                const ImageSource& source = scene.images[use.image];
                const auto [known, is_new] = by_path.try_emplace(
                    source.embedded ? fmt::format("\n{}", use.image) : source.path, count_of(pictures_));
                if (is_new) {
                    Picture picture = open(source, side_files);
                    known->second = picture.is_embedded
                                        ? known->second
                                        : by_name.try_emplace(picture.name, known->second).first->second;
                    if (known->second == pictures_.size())
                        pictures_.push_back(std::move(picture));
                }
                of_images_[use.image] = known->second;
            }
        }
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
        if (surface_use.blend == Blend::blended && settings_.texture_encoding == TextureEncoding::dxt1)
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

    static Picture open(const ImageSource& source, SideFiles& side_files) {
        Picture picture{portable_name(source.path), source.embedded, source.embedded.has_value()};
        try {
            if (const auto found = picture.is_embedded ? std::nullopt : side_files.open(source.path))
                picture = {found->name, found->contents};
        } catch (const Error& error) {
            picture.fault = error;
        }
        return picture;
    }

    void report_fault(const Material& material, const Picture& picture) {
        const std::string subject = fmt::format("material \"{}\" uses \"{}\"", material.name, picture.name);
        if (picture.fault && picture.fault->code == std::string_view("image-too-large"))
            throw Error("image-too-large", fmt::format("{}, but {}", subject, picture.fault->what()));
        if (picture.fault)
            diagnostics_.warn("bad-image", fmt::format("{}, which is left out: {}", subject, picture.fault->what()));
        else if (!picture.file)
            diagnostics_.warn(
                "missing-texture",
                subject + ", which cannot be found; put it beside the model, or name its folder with --texture-path");
    }

    /// An image inside the model has no file that a name could stand for.
    bool is_named(const Picture& picture) const {
        return settings_.texture_storage == TextureStorage::named && !picture.is_embedded;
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
        if (settings_.texture_storage == TextureStorage::external) {
            texture.storage = TextureStorage::external;
            texture.name = fmt::format("{:016x}.dds", texture.identity);
        }
        return texture;
    }

    const Settings& settings_;
    Diagnostics& diagnostics_;
    std::vector<Picture> pictures_;
    std::vector<Index> of_images_; ///< The picture of each of the scene's images.
    std::map<std::pair<Index, Index>, Index> merged_;
    std::map<Wanted, Index> wanted_; ///< The number of each texture.
};

} // namespace

std::vector<CompiledMaterial> compile_materials(const Scene& scene, const Settings& settings, SideFiles& side_files,
                                                std::vector<CompiledTexture>& textures, Diagnostics& diagnostics) {
    MaterialCompiler compiler(settings, diagnostics);
    compiler.load_images(scene, side_files);
    std::vector<CompiledMaterial> materials;
    for (const Material& material : scene.materials)
        materials.push_back(compiler.compile(material));
    textures = compiler.encode_textures();
    return materials;
}

} // namespace meshc
