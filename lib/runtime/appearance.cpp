#include "lib/runtime/appearance.h"

#include <cstdint>
#include <cstring>
#include <tuple>

namespace meshc::runtime {
namespace {

static_assert(sizeof(D3DMATERIAL9) == sizeof(pack::Lighting));

/// Colours are compared by their bits, so that a NaN cannot upset a sort.
using ColorBits = std::array<std::uint32_t, sizeof(D3DMATERIAL9) / sizeof(std::uint32_t)>;

ColorBits bits_of(const D3DMATERIAL9& colors) {
    ColorBits bits;
    std::memcpy(bits.data(), &colors, sizeof colors);
    return bits;
}

auto key_without_colors(const Appearance& appearance) {
    const auto texture = reinterpret_cast<std::uintptr_t>(appearance.texture.value_or(nullptr));
    return std::make_tuple(appearance.flat, appearance.cull, appearance.tint[3], appearance.texture.has_value(),
                           texture, appearance.colors.has_value());
}

template <class Key>
int compare_keys(const Key& a, const Key& b) {
    if (a == b)
        return 0;
    return a < b ? -1 : 1;
}

} // namespace

D3DMATERIAL9 colors_of(const pack::Material& material) {
    pack::Lighting lighting = material.lighting;
    if ((material.flags & pack::Material::vertex_colors) != 0)
        lighting.diffuse = material.vertex_tint;
    D3DMATERIAL9 colors;
    std::memcpy(&colors, &lighting, sizeof colors);
    return colors;
}

D3DMATERIAL9 matte(const pack::Float4& color) {
    D3DMATERIAL9 colors{};
    colors.Diffuse = {color[0], color[1], color[2], color[3]};
    colors.Ambient = colors.Diffuse;
    return colors;
}

int detail::compare_states(const Appearance& a, const Appearance& b) {
    const int order = compare_keys(key_without_colors(a), key_without_colors(b));
    if (order != 0 || !a.colors)
        return order;
    return compare_keys(bits_of(*a.colors), bits_of(*b.colors));
}

} // namespace meshc::runtime
