// The textures that a model's materials ask for, each made as suits the model.
#pragma once

#include "lib/compile/textures/loaded_images.h"
#include "lib/compile/textures/texture_cache.h"

namespace meshc {

/// One use of an image by one material.
struct TextureRequest {
    Index material = 0;
    /// Each is one of the material's, or null. Only a base texture has both; one that is missing is left out.
    const TextureUse* color = nullptr;
    const TextureUse* opacity = nullptr;
    bool needs_texels = true; ///< Otherwise only the facts are found.
};

struct TextureResult {
    std::shared_ptr<const ImageFacts> facts;
    const TextureUse* use = nullptr; ///< The one whose UV set, wrap modes and filter apply.
    pack::TextureRole role{};        ///< A bump map whose image is a normal map becomes one.
    MipSettings settings;
    std::shared_ptr<const EncodedImage> encoded; ///< Null if the image cannot be used, or its texels are not needed.
};

/// A result for each request. An image that is missing or damaged is no error here; its facts tell.
std::vector<TextureResult> make_textures(std::span<const TextureRequest> requests, std::span<const Material> materials,
                                         const LoadedImages& images, const SurfaceSampler& surface,
                                         const Settings& settings, TextureCache& cache);

/// The alpha, from 0 to 255, that a masked pixel must reach.
Index alpha_reference_of(const Material& material);

bool is_srgb_role(pack::TextureRole role);

} // namespace meshc
