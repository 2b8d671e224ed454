#pragma once

#include "formats/pack/first_view.h"
#include "lib/runtime/scene.h"

namespace meshc::view {

struct Orbit {
    pack::first_view::Angles angles;
    float distance = 1; ///< As a multiple of the first view's.
};

/// The camera and lights of formats/pack/first_view.h, for a picture of this many pixels. Things up to `reach` from
/// the model's middle are not clipped.
runtime::Scene first_scene(const pack::Model& model, UINT width, UINT height, const Orbit& orbit = {}, float reach = 0);

void clear_picture(IDirect3DDevice9& device);

} // namespace meshc::view
