#pragma once

#include "formats/image/image.h"
#include "lib/compile/settings.h"

namespace meshc {

/// What a texture's texels are for.
struct TexelUse {
    bool srgb = true;
    pack::Blend blend = pack::Blend::opaque; ///< Opaque drops the alpha.
    Index alpha_reference = 0;               ///< For masked.

    auto operator<=>(const TexelUse&) const = default; // NOLINT(modernize-use-nullptr): a false report
};

/// Every mip down to 1 by 1, at sides that are powers of two, in the format that the settings choose.
MipChain make_mips(const DecodedImage& source, const TexelUse& use, const Settings& settings);

} // namespace meshc
