// A device with no visible window, for test programs that stop at their first failure.
#pragma once

#include "lib/runtime/com_ptr.h"
#include "lib/runtime/status.h"

#include <cstdio>
#include <cstdlib>
#include <string>

namespace meshc::testing {

inline void require(const runtime::Status& status) {
    if (status.ok())
        return;
    std::fprintf(stderr, "%s\n", status.message.c_str());
    std::exit(1);
}

inline void require(HRESULT result, const char* action) {
    require(runtime::status_of(result, action));
}

/// For a square back buffer with a depth buffer.
inline D3DPRESENT_PARAMETERS present_parameters(UINT side) {
    D3DPRESENT_PARAMETERS parameters{};
    parameters.BackBufferWidth = side;
    parameters.BackBufferHeight = side;
    parameters.BackBufferFormat = D3DFMT_X8R8G8B8;
    parameters.Windowed = TRUE;
    parameters.SwapEffect = D3DSWAPEFFECT_DISCARD;
    parameters.EnableAutoDepthStencil = TRUE;
    parameters.AutoDepthStencilFormat = D3DFMT_D24X8;
    return parameters;
}

inline runtime::ComPtr<IDirect3DDevice9> create_bare_device(UINT side) {
    HWND window = CreateWindowA("static", "test", WS_POPUP, 0, 0, 8, 8, nullptr, nullptr, nullptr, nullptr);
    const runtime::ComPtr<IDirect3D9> direct3d(Direct3DCreate9(D3D_SDK_VERSION));
    require(direct3d != nullptr ? S_OK : E_FAIL, "start Direct3D");
    D3DPRESENT_PARAMETERS parameters = present_parameters(side);
    runtime::ComPtr<IDirect3DDevice9> device;
    require(direct3d->CreateDevice(D3DADAPTER_DEFAULT, D3DDEVTYPE_HAL, window, D3DCREATE_HARDWARE_VERTEXPROCESSING,
                                   &parameters, runtime::Receive(device)),
            "create a device");
    return device;
}

} // namespace meshc::testing
