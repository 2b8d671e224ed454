// Which of a material's textures, and which of a part's vertex channels, are drawn.
#pragma once

#include "formats/packing/pack_images.h"
#include "formats/scene/channel.h"
#include "lib/inspect/sampler.h"

#include <optional>

namespace meshc {

/// A texture whose image was found, and whose UV set the part has.
struct SurfaceMap {
    Sampler sampler;
    std::span<const Vec2> uvs;
};

/// It points into the pack, the images and the vertices that it was made from.
struct PartSurface {
    const pack::Material& material;
    std::span<const Vec3> positions;
    std::span<const Vec3> normals{}; ///< Empty if the part is not lit.
    std::span<const Vec4> colors{};  ///< Empty unless the material shows them.
    /// Empty without a normal map. The map's green points along cross(normal, tangent) times the fourth component.
    std::vector<Vec4> tangents{};
    Vec3 emissive_map_factor{1};

    std::optional<SurfaceMap> diffuse_map{};
    // Only a lit part has these.
    std::optional<SurfaceMap> normal_map{};
    std::optional<SurfaceMap> specular_map{};
    std::optional<SurfaceMap> emissive_map{};

    bool is_lit() const { return !normals.empty(); }
    bool is_lit_per_pixel() const { return normal_map || specular_map || emissive_map; }
};

/// `vertices` are the part's, from `decode_in_model_space`.
PartSurface surface_of(const pack::Pack& pack, const PackImages& images, const pack::Model& model,
                       const pack::Part& part, const Vertices& vertices);

} // namespace meshc
