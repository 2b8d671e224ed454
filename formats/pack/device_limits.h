// What a Direct3D 9 device accepts, and whether a pack stays within it. Standard C++17.
#pragma once

#include "formats/pack/reader.h"

namespace meshc::pack {

/// The fields have the meanings of their namesakes in D3DCAPS9.
struct DeviceLimits {
    std::uint32_t decl_types;
    std::uint32_t max_streams;
    std::uint32_t max_stream_stride;
    std::uint32_t max_vertex_index; ///< Applies to base vertex plus index, since drivers may differ on that.
    std::uint32_t max_primitive_count;
    std::uint32_t max_bones; ///< In one draw's palette.

    bool accepts(ElementType type) const;
};

enum class Profile { portable, sm2, sm3, any };

/// The limits that every device of the profile meets.
DeviceLimits limits_of(Profile profile);

/// A message that names the first limit that the pack exceeds, and the option to rebuild it with. Null if it fits.
const char* exceeded_limit(const Pack& pack, const DeviceLimits& limits);

} // namespace meshc::pack
