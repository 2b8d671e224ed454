// A pack's textures as other formats want them.
#pragma once

#include "formats/packing/pack_images.h"

namespace meshc {

class ExportedImages {
public:
    /// Both must outlive this.
    ExportedImages(const pack::Pack& pack, const PackImages& images);

    /// Null if the material has no such texture, or its image is missing.
    const pack::TextureSlot* find_loaded_slot(const pack::Material& material, pack::TextureRole role) const;

    /// Whether the material is opaque though its texture is not. A format with no blend class needs `without_alpha`.
    bool hides_alpha(const pack::Material& material, Index texture) const;

    // Each gives the largest mip of a texture whose image was found.
    const Image& unchanged(Index texture) const { return images_[texture][0]; }
    Image without_alpha(Index texture) const;
    /// For a normal map in glTF or OBJ. One that the pack only names is the source's own image, and is not changed.
    Image with_green_up(Index texture) const;

private:
    const pack::Pack& pack_;
    const PackImages& images_;
    std::vector<bool> has_alpha_;     ///< By texture.
    std::vector<bool> has_flipped_v_; ///< By texture: whether the model that has it as a normal map does.
};

} // namespace meshc
