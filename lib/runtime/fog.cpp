#include "lib/runtime/fog.h"

#include <cstring>

namespace meshc::runtime::detail {
namespace {

// A render state holds a float as its bits.

DWORD float_to_state(float value) {
    DWORD state = 0;
    std::memcpy(&state, &value, sizeof state);
    return state;
}

float state_to_float(DWORD state) {
    float value = 0;
    std::memcpy(&value, &state, sizeof value);
    return value;
}

/// 0 if the device cannot tell.
DWORD read_state(IDirect3DDevice9& device, D3DRENDERSTATETYPE state) {
    DWORD value = 0;
    return SUCCEEDED(device.GetRenderState(state, &value)) ? value : 0;
}

} // namespace

void bind_fog(DeviceStates& states, const Fog& fog) {
    states.set(D3DRS_FOGENABLE, fog.mode != D3DFOG_NONE ? TRUE : FALSE);
    states.set(D3DRS_FOGTABLEMODE, D3DFOG_NONE);
    states.set(D3DRS_FOGVERTEXMODE, fog.mode);
    states.set(D3DRS_FOGCOLOR, fog.color);
    states.set(D3DRS_FOGSTART, float_to_state(fog.start));
    states.set(D3DRS_FOGEND, float_to_state(fog.end));
    states.set(D3DRS_FOGDENSITY, float_to_state(fog.density));
    states.set(D3DRS_RANGEFOGENABLE, fog.by_range ? TRUE : FALSE);
}

Fog vertex_fog_of(IDirect3DDevice9& device) {
    Fog fog;
    fog.mode = static_cast<D3DFOGMODE>(read_state(device, D3DRS_FOGVERTEXMODE));
    if (fog.mode == D3DFOG_NONE)
        return fog;
    fog.start = state_to_float(read_state(device, D3DRS_FOGSTART));
    fog.end = state_to_float(read_state(device, D3DRS_FOGEND));
    fog.density = state_to_float(read_state(device, D3DRS_FOGDENSITY));
    fog.by_range = read_state(device, D3DRS_RANGEFOGENABLE) != FALSE;
    return fog;
}

pack::Float4 fog_terms(const Fog& fog) {
    constexpr float log2_e = 1.442695F;
    switch (fog.mode) {
    case D3DFOG_LINEAR: {
        const float length = fog.end - fog.start;
        if (length == 0)
            return {0, 0, 0, 0}; // Fixed function fogs everything.
        return {-1 / length, fog.end / length, 0, 0};
    }
    case D3DFOG_EXP: return {0, 1, -fog.density * log2_e, 0};
    case D3DFOG_EXP2: return {0, 1, 0, -fog.density * fog.density * log2_e};
    default: return {0, 1, 0, 0};
    }
}

} // namespace meshc::runtime::detail
