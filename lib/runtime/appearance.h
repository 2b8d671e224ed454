// What an instance changes about the way that its model looks.
#pragma once

#include "formats/pack/records.h"

#include <d3d9.h>

#include <optional>

namespace meshc::runtime {

/// Which faces to leave out. Front and back are the model's own, whatever mirrors it on the way to the screen.
enum class Cull {
    material, ///< The back faces, unless the material is two-sided.
    back,
    front, ///< For an outline.
    none,
};

/// As `MaterialOverride::material`, it stands for all of the model's materials.
inline constexpr std::uint32_t every_material = pack::none - 1;

/// Replaces a material's colours, its diffuse texture, or both. The material keeps its blend class and its other maps.
struct MaterialOverride {
    /// An index into the pack's materials, such as `pack::find_material` gives. It covers the material's split copies.
    std::uint32_t material = every_material;
    /// A diffuse alpha below the material's own fades it. Vertex colours are multiplied by the diffuse colour.
    std::optional<D3DMATERIAL9> colors{};
    /// Null draws no texture. The override holds no reference to it.
    std::optional<IDirect3DTexture9*> texture{};
};

/// A material's own colours, to change some of them.
D3DMATERIAL9 colors_of(const pack::Material& material);

/// Colours with this diffuse and ambient colour, and no highlight.
D3DMATERIAL9 matte(const pack::Float4& color);

/// What an instance's fields of these names, and its overrides, come to for one part.
struct Appearance {
    pack::Float4 tint = {1, 1, 1, 1};
    bool flat = false;
    Cull cull = Cull::material;
    std::optional<D3DMATERIAL9> colors{};
    std::optional<IDirect3DTexture9*> texture{};
};

namespace detail {

/// Orders appearances by the device states that they need: negative, 0 or positive. It ignores the tint's colour, which
/// may differ within one instanced draw.
int compare_states(const Appearance& a, const Appearance& b);

} // namespace detail
} // namespace meshc::runtime
