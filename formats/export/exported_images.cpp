#include "formats/export/exported_images.h"

#include "formats/image/alpha.h"
#include "formats/image/normal_map.h"

namespace meshc {
namespace {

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
        has_alpha_.push_back(!mips.empty() && min_alpha_of(mips[0]) < 255);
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
    make_opaque(image);
    return image;
}

Image ExportedImages::with_green_up(Index texture) const {
    Image image = unchanged(texture);
    const bool is_source_image = pack_.textures[texture].storage == pack::TextureStorage::named;
    if (is_source_image || has_flipped_v_[texture])
        return image;
    adjust_normals(/*flips_green=*/true, /*scale=*/1, image);
    return image;
}

} // namespace meshc
