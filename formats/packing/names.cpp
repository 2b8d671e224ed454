#include "formats/packing/names.h"

namespace meshc::pack {
namespace {

/// A later minor version may have values that this one has no word for.
template <class Enumeration, std::size_t count>
std::string_view pick(const std::array<std::string_view, count>& names, Enumeration value, std::size_t first = 0) {
    const std::size_t index = static_cast<std::size_t>(value) - first;
    return index < count ? names[index] : "unknown";
}

template <class... Words>
constexpr std::array<std::string_view, sizeof...(Words)> words(Words... each) {
    return {each...};
}

} // namespace

std::string_view name_of(ElementType type) {
    return pick(element_type_names, type);
}

std::string_view name_of(Usage usage) {
    return pick(usage_names, usage);
}

std::string_view name_of(Semantic semantic) {
    return pick(words("position", "normal", "tangent", "binormal", "uv", "color", "weights", "joints", "next_position",
                      "next_normal"),
                semantic);
}

std::string_view name_of(Primitive primitive) {
    return pick(words("point list", "line list", "line strip", "triangle list", "triangle strip", "triangle fan"),
                primitive, 1);
}

std::string_view name_of(Blend blend) {
    return pick(words("opaque", "masked", "blended"), blend);
}

std::string_view name_of(TextureFormat format) {
    switch (format) {
    case TextureFormat::a8r8g8b8: return "a8r8g8b8";
    case TextureFormat::x8r8g8b8: return "x8r8g8b8";
    case TextureFormat::dxt1: return "dxt1";
    case TextureFormat::dxt5: return "dxt5";
    default: return "unknown";
    }
}

std::string_view name_of(TextureStorage storage) {
    return pick(words("embedded", "external", "named"), storage);
}

std::string_view name_of(TextureRole role) {
    return pick(words("diffuse", "normal", "bump", "specular", "emissive", "opacity"), role);
}

std::string_view name_of(Wrap wrap) {
    return pick(words("repeat", "mirror", "clamp"), wrap, 1);
}

std::string name_of(const Element& element) {
    return std::string(name_of(element.usage)) + std::to_string(element.usage_index);
}

std::string name_of(Semantic semantic, std::uint32_t set) {
    const bool numbered = semantic == Semantic::uv || semantic == Semantic::color;
    return std::string(name_of(semantic)) + (numbered ? std::to_string(set) : "");
}

std::string_view name_of(Property property) {
    return std::array{"translation", "rotation", "scale", "weight"}[static_cast<std::size_t>(property)];
}

} // namespace meshc::pack
