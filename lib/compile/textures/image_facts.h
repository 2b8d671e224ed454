// Decoding an image, and all that a model needs to know of it without its texels.
#pragma once

#include "formats/image/alpha_map.h"
#include "formats/support/system/files.h"

namespace meshc {

/// The files that make one texture.
struct ImageFiles {
    std::optional<FileContents> color;   ///< Nothing stands for white.
    std::optional<FileContents> opacity; ///< It replaces the alpha.
};

/// How the decoding of one file went.
struct DecodeReport {
    bool is_used = false;
    bool is_too_large = false;
    std::string error;  ///< Why it is not used.
    std::string caveat; ///< What was lost of one that is; see `DecodedImage`.
};

struct ImageFacts {
    DecodeReport color;
    DecodeReport opacity;
    AlphaMap alpha; ///< Its size is the image's.
    bool has_translucency = false;
    std::uint8_t min_alpha = 255;
    bool looks_like_normal_map = false;
    Image thumbnail; ///< Evenly spaced texels, unfiltered.

    bool is_usable() const { return color.is_used || opacity.is_used; }
};

struct DecodedFiles {
    DecodedImage texels; ///< Empty if neither file could be decoded.
    DecodeReport color;
    DecodeReport opacity;
};

/// A file that cannot be decoded is reported and left out. Two give the larger width and the larger height.
DecodedFiles decode_files(const ImageFiles& files);

ImageFacts find_facts(const DecodedFiles& decoded);

} // namespace meshc
