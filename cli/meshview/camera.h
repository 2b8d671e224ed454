#pragma once

#include "formats/pack/first_view.h"
#include "lib/runtime/scene.h"

namespace meshc::view {

/// Where the camera is, relative to the model.
struct Orbit {
    pack::first_view::Angles angles{};
    float distance = 1; ///< As a multiple of the first view's.
};

/// The camera and lights of formats/pack/first_view.h, for a viewport of this many pixels. The clip planes leave room
/// for other objects up to `scene_radius` from the model's centre.
runtime::Scene first_scene(const pack::Model& model, UINT width, UINT height, const Orbit& orbit = {},
                           float scene_radius = 0);

/// Clears the depth buffer, and the render target to the first view's background. Throws on failure.
void clear_frame(IDirect3DDevice9& device);

} // namespace meshc::view
