// The runtime's lighting: Direct3D's fixed-function equation per vertex, or the same per pixel where there are maps.
#pragma once

#include "formats/pack/first_view.h"
#include "lib/inspect/raster.h"
#include "lib/inspect/surface.h"

#include <memory>

namespace meshc {

/// Lighting is done in view space, where the eye is at the origin.
struct PreviewScene {
    struct Light {
        Vec3 toward{0}; ///< A unit vector, in view space.
        Vec3 color{0};
    };

    Transform view; ///< From model space. It neither scales nor mirrors.
    Vec3 ambient;
    std::array<Light, pack::first_view::lights.size()> lights{};
};

/// For `Faces::back` the normals are negated. The scene and the surface must outlive the shader.
std::unique_ptr<PixelShader> make_shader(const PreviewScene& scene, const PartSurface& surface, Faces faces);

} // namespace meshc
