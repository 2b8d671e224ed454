// Spins a gem in a window. With --once it draws one frame, and prints the colours down the middle.
#include "lib/runtime/renderer.h"

#include <cmath>
#include <cstdio>
#include <cstring>

namespace {

namespace runtime = meshc::runtime;

constexpr int size = 256;

runtime::ComPtr<IDirect3DDevice9> create_device(HWND window) {
    const runtime::ComPtr<IDirect3D9> direct3d(Direct3DCreate9(D3D_SDK_VERSION));
    D3DPRESENT_PARAMETERS present{};
    present.BackBufferWidth = present.BackBufferHeight = size;
    present.BackBufferFormat = D3DFMT_X8R8G8B8;
    present.SwapEffect = D3DSWAPEFFECT_DISCARD;
    present.Windowed = present.EnableAutoDepthStencil = TRUE;
    present.AutoDepthStencilFormat = D3DFMT_D16;
    present.Flags = D3DPRESENTFLAG_LOCKABLE_BACKBUFFER;
    runtime::ComPtr<IDirect3DDevice9> device;
    if (direct3d)
        direct3d->CreateDevice(D3DADAPTER_DEFAULT, D3DDEVTYPE_HAL, window, D3DCREATE_HARDWARE_VERTEXPROCESSING,
                               &present, runtime::Receive(device));
    return device;
}

/// Sees from -1 to 1 along each axis, with a light behind the camera.
runtime::Scene make_scene() {
    D3DLIGHT9 sun{};
    sun.Type = D3DLIGHT_DIRECTIONAL;
    sun.Diffuse = {1, 1, 1, 1};
    sun.Direction = {0, 0, 1};
    runtime::Scene scene;
    scene.projection._33 = scene.projection._43 = 0.5F;
    scene.lights = {sun};
    return scene;
}

D3DMATRIX turned(float angle) {
    const float c = std::cos(angle), s = std::sin(angle);
    return runtime::to_d3d({{{c, 0, -s}, {0, 1, 0}, {s, 0, c}, {0, 0, 0}}});
}

void print_colors(IDirect3DDevice9& device) {
    runtime::ComPtr<IDirect3DSurface9> target;
    D3DLOCKED_RECT locked{};
    device.GetRenderTarget(0, runtime::Receive(target));
    if (!target || FAILED(target->LockRect(&locked, nullptr, D3DLOCK_READONLY)))
        return;
    for (const int y : {size / 16, size * 3 / 8, size * 5 / 8}) {
        const BYTE* pixel = static_cast<const BYTE*>(locked.pBits) + y * locked.Pitch + 4 * (size / 2);
        std::printf("%d %d %d\n", pixel[2], pixel[1], pixel[0]);
    }
    target->UnlockRect();
}

} // namespace

int main(int argc, char** argv) {
    const bool once = argc > 1 && std::strcmp(argv[1], "--once") == 0;
    HWND window = CreateWindowW(L"STATIC", L"Gem", WS_POPUP | WS_VISIBLE, 100, 100, size, size, nullptr, nullptr,
                                nullptr, nullptr);
    const runtime::ComPtr<IDirect3DDevice9> device = create_device(window);
    if (!device) {
        std::puts("there is no Direct3D 9 device");
        return 1;
    }

    runtime::DevicePack gem;
    if (const runtime::Status status = runtime::load_pack(*device, L"gem.meshpack", gem); !status.ok()) {
        std::puts(status.message.c_str());
        return 1;
    }
    runtime::Renderer renderer(*device);

    for (int frame = 0; GetAsyncKeyState(VK_ESCAPE) >= 0; ++frame) {
        for (MSG message; PeekMessageW(&message, nullptr, 0, 0, PM_REMOVE);)
            DispatchMessageW(&message);
        device->Clear(0, nullptr, D3DCLEAR_TARGET | D3DCLEAR_ZBUFFER, 0, 1, 0);
        device->BeginScene();
        renderer.begin(make_scene());
        renderer.draw(gem, {0, turned(static_cast<float>(frame) / 60)});
        device->EndScene();
        if (once) {
            print_colors(*device);
            break;
        }
        device->Present(nullptr, nullptr, nullptr, nullptr);
    }
}
