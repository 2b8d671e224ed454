#include "formats/packing/names.h"

namespace meshc::pack {
namespace {

/// `names` starts at the enumerator `first`. A pack of a later minor version may hold values that have no name here.
template <class Enumeration, std::size_t count>
std::string_view name_in(const std::array<std::string_view, count>& names, Enumeration value, Enumeration first = {}) {
    const std::size_t index = static_cast<std::size_t>(value) - static_cast<std::size_t>(first);
    return index < count ? names[index] : "unknown";
}

} // namespace

std::string_view name_of(ElementType type) {
    return name_in(element_type_names, type);
}

std::string_view name_of(Usage usage) {
    return name_in(usage_names, usage);
}

std::string_view name_of(Semantic semantic) {
    constexpr std::array<std::string_view, 10> names = {
        "position", "normal",  "tangent", "binormal",      "uv",
        "color",    "weights", "joints",  "next_position", "next_normal"};
    return name_in(names, semantic);
}

std::string_view name_of(Primitive primitive) {
    constexpr std::array<std::string_view, 6> names = {"point list",    "line list",      "line strip",
                                                       "triangle list", "triangle strip", "triangle fan"};
    return name_in(names, primitive, Primitive::point_list);
}

std::string_view name_of(Blend blend) {
    constexpr std::array<std::string_view, 3> names = {"opaque", "masked", "blended"};
    return name_in(names, blend);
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
    constexpr std::array<std::string_view, 3> names = {"embedded", "external", "named"};
    return name_in(names, storage);
}

std::string_view name_of(TextureRole role) {
    constexpr std::array<std::string_view, 6> names = {"diffuse", "normal", "bump", "specular", "emissive", "opacity"};
    return name_in(names, role);
}

std::string_view name_of(Wrap wrap) {
    constexpr std::array<std::string_view, 3> names = {"repeat", "mirror", "clamp"};
    return name_in(names, wrap, Wrap::repeat);
}

std::string_view name_of(Filter filter) {
    constexpr std::array<std::string_view, 2> names = {"point", "linear"};
    return name_in(names, filter, Filter::point);
}

std::string name_of(const Element& element) {
    return std::string(name_of(element.usage)) + std::to_string(element.usage_index);
}

std::string name_of(Semantic semantic, std::uint32_t set) {
    std::string name(name_of(semantic));
    if (semantic == Semantic::uv || semantic == Semantic::color)
        name += std::to_string(set);
    return name;
}

std::string_view name_of(Property property) {
    constexpr std::array<std::string_view, 4> names = {"translation", "rotation", "scale", "weight"};
    return name_in(names, property);
}

} // namespace meshc::pack
