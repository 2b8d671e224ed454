#pragma once

#include "lib/runtime/matrix.h"

#include <optional>
#include <vector>

namespace meshc::runtime {

/// Vertex fog. The fields are the render states of the same names.
struct Fog {
    D3DFOGMODE mode = D3DFOG_NONE;
    D3DCOLOR color = 0;
    float start = 0; ///< With `end`, for D3DFOG_LINEAR.
    float end = 1;
    float density = 1;     ///< For D3DFOG_EXP and D3DFOG_EXP2.
    bool by_range = false; ///< By distance from the eye, and not by depth.
};

/// The camera and the lights. They are passed in because a pure device cannot be asked for its own.
struct Scene {
    D3DMATRIX view = to_d3d(pack::identity);
    D3DMATRIX projection = to_d3d(pack::identity);
    pack::Float3 ambient{};
    std::vector<D3DLIGHT9> lights{}; ///< In world space. The first `max_lights` are used.
    /// Without it, the device's fog states are left alone, and the shaders follow them unless the device is pure.
    std::optional<Fog> fog{};
};

/// The built-in shaders have constant registers for this many lights.
inline constexpr DWORD max_lights = 4;

namespace detail {

inline UINT light_count_of(const Scene& scene) {
    return scene.lights.size() < max_lights ? static_cast<UINT>(scene.lights.size()) : max_lights;
}

} // namespace detail

} // namespace meshc::runtime
