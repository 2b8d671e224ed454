#pragma once

#include "lib/runtime/matrix.h"

#include <vector>

namespace meshc::runtime {

/// The camera and the lights. They are passed in because a pure device cannot be asked for its own.
struct Scene {
    D3DMATRIX view = to_d3d(pack::identity);
    D3DMATRIX projection = to_d3d(pack::identity);
    pack::Float3 ambient{};
    std::vector<D3DLIGHT9> lights; ///< In world space. The first `max_lights` are used.
};

/// The built-in shaders have constant registers for this many lights.
inline constexpr DWORD max_lights = 4;

} // namespace meshc::runtime
