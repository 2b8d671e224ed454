// The names that the command line and the tools use for a pack's enumerations.
#pragma once

#include "formats/pack/records.h"

#include <string>
#include <string_view>

namespace meshc::pack {

// Each is indexed by its enumeration.
inline constexpr std::array<std::string_view, 17> element_type_names = {
    "float1",  "float2",  "float3",   "float4",   "d3dcolor", "ubyte4", "short2",    "short4",   "ubyte4n",
    "short2n", "short4n", "ushort2n", "ushort4n", "udec3",    "dec3n",  "float16_2", "float16_4"};
inline constexpr std::array<std::string_view, 14> usage_names = {
    "position", "blendweight", "blendindices", "normal", "psize", "texcoord", "tangent",
    "binormal", "tessfactor",  "positiont",    "color",  "fog",   "depth",    "sample"};
inline constexpr std::array<std::string_view, 4> profile_names = {"portable", "sm2", "sm3", "any"};

std::string_view name_of(ElementType type);
std::string_view name_of(Usage usage);
std::string_view name_of(Semantic semantic);
std::string_view name_of(Primitive primitive);
std::string_view name_of(Blend blend);
std::string_view name_of(TextureFormat format);
std::string_view name_of(TextureStorage storage);
std::string_view name_of(TextureRole role);
std::string_view name_of(Wrap wrap);
std::string_view name_of(Filter filter);
/// As in glTF, except that glTF has "weights" for "weight".
std::string_view name_of(Property property);

/// Such as "texcoord0".
std::string name_of(const Element& element);
/// Such as "normal" or "uv0".
std::string name_of(Semantic semantic, std::uint32_t set);

} // namespace meshc::pack
