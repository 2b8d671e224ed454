// Decodes one surface of a DDS file.
#pragma once

#include "formats/image/dds_format.h"

namespace meshc {

struct DdsSurface {
    DdsFormat format;
    Index width = 0;
    Index height = 0;
    std::string_view palette{}; ///< 256 entries of red, green, blue and alpha, if the format has them.
    std::string_view bytes{};   ///< They must hold every row.
    std::size_t pitch = 0;      ///< The bytes from one row to the next. Rows of blocks are never padded.
};

/// Leaves `stored` empty.
DecodedImage decode_dds_surface(const DdsSurface& surface);

/// `unknown` unless the format is stored as DXT1, DXT3 or DXT5.
pack::TextureFormat block_format_of(const DdsFormat& format);

} // namespace meshc
