#include "formats/export/exported_images.h"

#include <algorithm>

namespace meshc {
namespace {

bool has_clear_texel(const Image& image) {
    return std::any_of(image.texels.begin(), image.texels.end(), [](const Texel& texel) { return texel[3] < 255; });
}

bool flips_v(const pack::Model& model) {
    return (model.flags & pack::Model::flipped_v) != 0;
}

/// The models of a bundle may differ. A texture that no part uses goes with the first.
std::vector<bool> normal_maps_with_flipped_v(const pack::Pack& pack) {
    std::vector<bool> is_flipped(pack.textures.size(), !pack.models.empty() && flips_v(pack.models[0]));
    for (const pack::Model& model : pack.models) {
        for (const pack::Level& level : pack.levels[model.levels]) {
            for (const pack::Part& part : pack.parts[level.parts]) {
                const pack::Material& material = pack.materials[part.material];
                if (const pack::TextureSlot* slot = pack.find_slot(material, pack::TextureRole::normal))
                    is_flipped[slot->texture] = flips_v(model);
            }
        }
    }
    return is_flipped;
}

} // namespace

ExportedImages::ExportedImages(const pack::Pack& pack, const PackImages& images)
    : pack_(pack), images_(images), has_flipped_v_(normal_maps_with_flipped_v(pack)) {
    for (const std::vector<Image>& mips : images)
        has_alpha_.push_back(!mips.empty() && has_clear_texel(mips[0]));
}

const pack::TextureSlot* ExportedImages::find_loaded_slot(const pack::Material& material,
                                                          pack::TextureRole role) const {
    const pack::TextureSlot* slot = pack_.find_slot(material, role);
    if (slot == nullptr || images_[slot->texture].empty())
        return nullptr;
    return slot;
}

bool ExportedImages::hides_alpha(const pack::Material& material, Index texture) const {
    return material.blend == pack::Blend::opaque && has_alpha_[texture];
}

Image ExportedImages::without_alpha(Index texture) const {
    Image image = unchanged(texture);
    for (Texel& texel : image.texels)
        texel[3] = 255;
    return image;
}

Image ExportedImages::with_green_up(Index texture) const {
    Image image = unchanged(texture);
    const bool is_source_image = pack_.textures[texture].storage == pack::TextureStorage::named;
    if (is_source_image || has_flipped_v_[texture])
        return image;
    for (Texel& texel : image.texels)
        texel[1] = static_cast<std::uint8_t>(255 - texel[1]);
    return image;
}

} // namespace meshc
