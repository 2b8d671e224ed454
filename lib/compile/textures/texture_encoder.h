// From loaded images to the textures of a pack.
#pragma once

#include "lib/compile/settings.h"
#include "lib/compile/textures/loaded_images.h"
#include "lib/compile/textures/mips.h"
#include "lib/compile/textures/textures.h"

#include <map>

namespace meshc {

/// Collects the textures that materials ask for, then encodes them all in parallel.
class TextureEncoder {
public:
    /// Both must outlive it.
    TextureEncoder(const Settings& settings, const LoadedImages& images) : settings_(settings), images_(images) {}

    /// Whether the pack gets only the image's name. An embedded image has no file that a name could refer to.
    bool stores_name_only(Index image) const;

    /// Returns the texture's index in the result of `encode_all`. Equal requests share one texture. The image must be
    /// usable, unless only its name is stored.
    Index request(Index image, TexelUse use);

    std::vector<CompiledTexture> encode_all() const;

private:
    struct Request {
        Index image;
        TexelUse use;
    };

    CompiledTexture encode(const Request& request) const;

    const Settings& settings_;
    const LoadedImages& images_;
    std::vector<Request> requests_;
    std::map<std::pair<Index, TexelUse>, Index> request_indices_; ///< By image and use.
};

} // namespace meshc
