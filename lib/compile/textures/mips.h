// From an image to the mips that a pack stores.
#pragma once

#include "formats/image/resample.h"
#include "lib/compile/settings.h"
#include "lib/compile/textures/dxt_damage.h"
#include "lib/compile/textures/image_facts.h"

namespace meshc {

/// How an image reaches sides that are powers of two.
enum class Enlargement {
    smooth,
    nearest, ///< For point filtering.
    doubled, ///< The same, to at least twice the size, so that linear filtering at a texel's centre gives its colour.
};

/// All that decides a texture's bytes, beside its image. A field that can have no effect on an image should keep its
/// default, so that the image is not encoded twice to the same result.
struct MipSettings {
    TexelKind kind = TexelKind::color;
    bool keeps_alpha = false;
    Index alpha_reference = 0;        ///< That of the alpha test whose coverage the mips keep, or 0 for none.
    bool spares_translucency = false; ///< Coverage is kept only where nothing is translucent.
    bool has_x_in_alpha = false;
    bool flips_green = false;
    float normal_scale = 1;
    Enlargement enlargement = Enlargement::smooth;
    TextureEncoding format = TextureEncoding::automatic;
    Index max_side = pack::max_texture_side;
};

/// Equal for equal settings.
std::uint64_t fingerprint_of(const MipSettings& settings);

struct EncodedImage {
    MipChain chain;
    std::uint64_t identity = 0; ///< A fingerprint of the chain. External textures are named after it.
    ErrorMap errors;            ///< Of the largest mip, if DXT was only the first choice of `automatic`.
};

/// Every mip down to 1 by 1, at sides that are powers of two.
EncodedImage make_mips(const DecodedImage& source, const ImageFacts& facts, const MipSettings& settings);

} // namespace meshc
