#include "lib/compile/textures/model_textures.h"

#include "formats/image/normal_map.h"
#include "formats/support/system/parallel.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace meshc {
namespace {

using pack::TextureRole;

/// Enough that damage to a thousandth of the surface is met several times.
constexpr Index damage_sample_count = 8192;

/// MQO and OBJ files name normal maps and height maps alike as bump maps.
TextureRole true_role(const TextureUse& use, const Material& material, const ImageFacts& facts) {
    if (use.role == TextureRole::opacity)
        return TextureRole::diffuse;
    const bool has_normal_map = find_texture(material, TextureRole::normal) != nullptr;
    if (use.role == TextureRole::bump && facts.looks_like_normal_map && !has_normal_map)
        return TextureRole::normal;
    return use.role;
}

/// The alpha is kept even if this model's triangles are all opaque, so that models which share an atlas share one
/// texture, and so do the parts of a material that is split.
void set_alpha_use(const Material& material, const ImageFacts& facts, MipSettings& mips) {
    const bool passes_all = material.blend == pack::Blend::masked && alpha_reference_of(material) == 0;
    if (facts.alpha.is_opaque() || material.blend == pack::Blend::opaque || passes_all)
        return;
    mips.keeps_alpha = true;
    mips.alpha_reference = alpha_reference_of(material);
    mips.spares_translucency = facts.has_translucency && material.blend != pack::Blend::masked;
}

void set_normal_use(const TextureUse& use, const ImageFacts& facts, const Settings& settings, MipSettings& mips) {
    // The binormal points the way that V grows.
    const NormalGreen pack_green = settings.flip_v ? NormalGreen::up : NormalGreen::down;
    mips.kind = TexelKind::normal;
    mips.has_x_in_alpha = has_x_in_alpha(facts.thumbnail);
    mips.keeps_alpha = facts.min_alpha < 255 && !mips.has_x_in_alpha;
    mips.flips_green = use.green != pack_green;
    mips.normal_scale = use.normal_scale;
}

bool has_power_of_two_sides(const ImageFacts& facts) {
    return std::has_single_bit(facts.alpha.width) && std::has_single_bit(facts.alpha.height);
}

/// Whether much of the surface has faces that each take their whole colour from one texel.
bool is_used_as_palette(std::span<const SurfaceSample> samples, Index width, Index height) {
    constexpr float max_texels_per_diagonal = 16;
    // A large image costs much to double, and many photographs have a few faces that the artist did not unwrap.
    constexpr Index max_cheap_texels = 256 * 256;
    const std::ptrdiff_t samples_per_stray = width * height <= max_cheap_texels ? 50 : 3;
    const auto is_on_one_texel = [&](const SurfaceSample& sample) {
        const Vec2 texels = sample.extent * Vec2(width, height);
        return texels.x < 1 && texels.y < 1 && sample.texels_per_diagonal(width, height) <= max_texels_per_diagonal;
    };
    return std::count_if(samples.begin(), samples.end(), is_on_one_texel) * samples_per_stray > std::ssize(samples);
}

MipSettings choose_mip_settings(const TextureResult& result, const Material& material, const Settings& settings) {
    const ImageFacts& facts = *result.facts;
    MipSettings mips;
    mips.kind = is_srgb_role(result.role) ? TexelKind::color : TexelKind::data;
    if (result.role == TextureRole::diffuse)
        set_alpha_use(material, facts, mips);
    if (result.role == TextureRole::normal)
        set_normal_use(*result.use, facts, settings, mips);

    if (result.use->filter == pack::Filter::point && !has_power_of_two_sides(facts))
        mips.enlargement = Enlargement::nearest;
    mips.format = material.texture_format.value_or(settings.texture_format);
    const Index max_side = material.max_texture_size.value_or(settings.max_texture_size);
    if (!has_power_of_two_sides(facts) || max_side < std::max(facts.alpha.width, facts.alpha.height))
        mips.max_side = std::bit_floor(max_side);
    return mips;
}

class TextureMaker {
public:
    TextureMaker(std::span<const TextureRequest> requests, std::span<const Material> materials,
                 const SurfaceSampler& surface, const Settings& settings)
        : requests_(requests), materials_(materials), surface_(surface), settings_(settings),
          results_(requests.size()) {}

    /// Answers the requests that use this image. Calls for different images may run at once.
    void answer(std::span<const Index> requests, CachedImage& image) {
        const std::shared_ptr<const ImageFacts> facts = image.facts();
        std::map<std::uint64_t, std::vector<Index>> by_settings;
        for (const Index index : requests) {
            const TextureRequest& request = requests_[index];
            const Material& material = materials_[request.material];
            TextureResult& result = results_[index];
            result.facts = facts;
            const bool is_only_opacity = request.color == nullptr || (!facts->color.is_used && facts->opacity.is_used);
            result.use = is_only_opacity ? request.opacity : request.color;
            result.role = true_role(*result.use, material, *facts);
            result.settings = choose_mip_settings(result, material, settings_);
            if (request.needs_texels && facts->is_usable())
                by_settings[fingerprint_of(result.settings)].push_back(index);
        }
        for (const auto& [key, alike] : by_settings) {
            const std::shared_ptr<const EncodedImage> encoded = encode(alike, image);
            for (const Index index : alike)
                results_[index].encoded = encoded;
        }
    }

    std::vector<TextureResult> take_results() { return std::move(results_); }

private:
    std::vector<SurfaceSample> sample_surface(std::span<const Index> requests) const {
        std::vector<TexturedMaterial> users;
        for (const Index index : requests)
            users.push_back({requests_[index].material, results_[index].use});
        return surface_.sample(users, damage_sample_count);
    }

    /// For requests with equal settings: in the first choice of size and format, unless that would show on their
    /// surface.
    std::shared_ptr<const EncodedImage> encode(std::span<const Index> requests, CachedImage& image) const {
        MipSettings mips = results_[requests[0]].settings;
        const ImageFacts& facts = *results_[requests[0]].facts;
        const bool would_blur = mips.enlargement == Enlargement::smooth && !has_power_of_two_sides(facts);
        std::vector<SurfaceSample> samples;
        if (would_blur)
            samples = sample_surface(requests);
        if (would_blur && is_used_as_palette(samples, facts.alpha.width, facts.alpha.height))
            mips.enlargement = Enlargement::doubled;

        std::shared_ptr<const EncodedImage> first_choice = image.encoded(mips);
        if (first_choice->errors.empty())
            return first_choice;
        const bool is_point_filtered = std::any_of(requests.begin(), requests.end(), [&](Index index) {
            return results_[index].use->filter == pack::Filter::point;
        });
        if (!would_blur)
            samples = sample_surface(requests);
        if (!shows_damage(first_choice->errors, samples, mips.kind, is_point_filtered))
            return first_choice;
        mips.format = TextureEncoding::uncompressed;
        return image.encoded(mips);
    }

    std::span<const TextureRequest> requests_;
    std::span<const Material> materials_;
    const SurfaceSampler& surface_;
    const Settings& settings_;
    std::vector<TextureResult> results_;
};

} // namespace

std::vector<TextureResult> make_textures(std::span<const TextureRequest> requests, std::span<const Material> materials,
                                         const LoadedImages& images, const SurfaceSampler& surface,
                                         const Settings& settings, TextureCache& cache) {
    const auto image_of = [&](const TextureUse* use) { return use != nullptr ? images.index_of(*use) : no_index; };
    std::map<std::pair<Index, Index>, std::vector<Index>> by_images;
    for (Index index = 0; index < requests.size(); ++index)
        by_images[{image_of(requests[index].color), image_of(requests[index].opacity)}].push_back(index);
    std::vector<std::vector<Index>> groups;
    groups.reserve(by_images.size());
    for (auto& [key, group] : by_images)
        groups.push_back(std::move(group));

    const auto file_of = [&](const TextureUse* use) {
        return use != nullptr ? images[image_of(use)].file : std::nullopt;
    };
    TextureMaker maker(requests, materials, surface, settings);
    parallel_tasks(groups.size(), [&](Index group) {
        const TextureRequest& first = requests[groups[group][0]];
        CachedImage image({.color = file_of(first.color), .opacity = file_of(first.opacity)}, cache);
        maker.answer(groups[group], image);
    });
    return maker.take_results();
}

Index alpha_reference_of(const Material& material) {
    return static_cast<Index>(std::ceil(material.alpha_cutoff * 255));
}

bool is_srgb_role(TextureRole role) {
    return role == TextureRole::diffuse || role == TextureRole::emissive || role == TextureRole::specular;
}

} // namespace meshc
