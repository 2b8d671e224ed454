// What the two versions of the game share: the window, the camera, where things stand, and the HUD.
// With --once FILE.ppm, each draws one frame and saves it.
#pragma once

#include <d3d9.h>

#include <array>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <functional>

namespace stage {

constexpr int size = 384;
constexpr D3DCOLOR sky = D3DCOLOR_XRGB(176, 196, 220);
constexpr float fog_start = 5;
constexpr float fog_end = 24;
constexpr float ambient = 0.4F;
constexpr std::array<float, 4> lamp = {-4, 9, -4, 1}; ///< The point light that casts the shadows.
constexpr float shadow_alpha = 0.35F;
constexpr float shadow_lift = 0.02F; ///< Above the ground, so that the two do not fight for depth.

struct Knight {
    float x;
    float z;
    float heading;
    bool is_hurt;
};
constexpr std::array<Knight, 3> knights = {{{-1.6F, -1, -0.5F, false}, {0.1F, 1, 0.2F, true}, {1.6F, 0, 0.7F, false}}};

struct Limb {
    const char* name;
    float swing; ///< In radians.
};
constexpr std::array<Limb, 4> limbs = {
    {{"right_arm", 1}, {"left_arm", -0.6F}, {"right_leg", -0.5F}, {"left_leg", 0.5F}}};

inline D3DMATRIX matrix(const std::array<float, 16>& rows) {
    D3DMATRIX result;
    std::memcpy(&result, rows.data(), sizeof result);
    return result;
}

inline D3DMATRIX placed(float x, float y, float z, float heading) {
    const float c = std::cos(heading);
    const float s = std::sin(heading);
    return matrix({c, 0, -s, 0, 0, 1, 0, 0, s, 0, c, 0, x, y, z, 1});
}

inline D3DMATRIX swung(const Limb& limb, float seconds) {
    const float angle = limb.swing * std::cos(4 * seconds);
    const float c = std::cos(angle);
    const float s = std::sin(angle);
    return matrix({1, 0, 0, 0, 0, c, s, 0, 0, -s, c, 0, 0, 0, 0, 1});
}

/// From (0, 3, -6), looking 16 degrees down.
inline const D3DMATRIX view = matrix({1, 0, 0, 0, 0, 0.96F, -0.28F, 0, 0, 0.28F, 0.96F, 0, 0, -1.2F, 6.6F, 1});
inline const D3DMATRIX projection = matrix({2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1.01F, 1, 0, 0, -1.01F, 0});
inline const D3DMATRIX glass_world = placed(1.3F, 0, -1.6F, 0.4F);

inline D3DLIGHT9 sun() {
    D3DLIGHT9 light{};
    light.Type = D3DLIGHT_DIRECTIONAL;
    light.Diffuse = {0.8F, 0.78F, 0.7F, 1};
    light.Direction = {-lamp[0], -lamp[1], -lamp[2]};
    return light;
}

/// A translucent bar. Like most games' HUDs, it counts on the blending that `run` set once.
inline void draw_hud(IDirect3DDevice9& device) {
    struct Vertex {
        std::array<float, 4> position;
        D3DCOLOR color;
    };
    constexpr D3DCOLOR red = D3DCOLOR_ARGB(128, 220, 30, 30);
    constexpr std::array<Vertex, 4> bar = {
        {{{16, 330, 0, 1}, red}, {{368, 330, 0, 1}, red}, {{16, 368, 0, 1}, red}, {{368, 368, 0, 1}, red}}};
    device.SetRenderState(D3DRS_FOGENABLE, FALSE);
    device.SetTexture(0, nullptr);
    device.SetFVF(D3DFVF_XYZRHW | D3DFVF_DIFFUSE);
    device.DrawPrimitiveUP(D3DPT_TRIANGLESTRIP, 2, bar.data(), sizeof(Vertex));
}

inline bool save_picture(IDirect3DDevice9& device, const char* path) {
    IDirect3DSurface9* target = nullptr;
    D3DLOCKED_RECT locked{};
    std::FILE* file = std::fopen(path, "wb");
    if (file == nullptr)
        return false;
    device.GetRenderTarget(0, &target);
    const bool is_locked = SUCCEEDED(target->LockRect(&locked, nullptr, D3DLOCK_READONLY));
    std::fprintf(file, "P6 %d %d 255\n", size, size);
    for (int pixel = 0; is_locked && pixel < size * size; ++pixel) {
        const BYTE* bgr = static_cast<const BYTE*>(locked.pBits) + pixel / size * locked.Pitch + pixel % size * 4;
        std::fprintf(file, "%c%c%c", bgr[2], bgr[1], bgr[0]);
    }
    target->UnlockRect();
    target->Release();
    return std::fclose(file) == 0 && is_locked;
}

/// Null if there is none. It lasts as long as the program.
inline IDirect3DDevice9* create_device() {
    HWND window = CreateWindowW(L"STATIC", L"Yard", WS_POPUP | WS_VISIBLE, 50, 50, size, size, nullptr, nullptr,
                                nullptr, nullptr);
    D3DPRESENT_PARAMETERS present{};
    present.BackBufferWidth = present.BackBufferHeight = size;
    present.BackBufferFormat = D3DFMT_X8R8G8B8;
    present.SwapEffect = D3DSWAPEFFECT_DISCARD;
    present.Windowed = present.EnableAutoDepthStencil = TRUE;
    present.AutoDepthStencilFormat = D3DFMT_D24S8;
    present.Flags = D3DPRESENTFLAG_LOCKABLE_BACKBUFFER;
    IDirect3DDevice9* device = nullptr;
    if (IDirect3D9* direct3d = Direct3DCreate9(D3D_SDK_VERSION))
        direct3d->CreateDevice(D3DADAPTER_DEFAULT, D3DDEVTYPE_HAL, window, D3DCREATE_HARDWARE_VERTEXPROCESSING,
                               &present, &device);
    return device;
}

inline int fail(const char* message) {
    std::puts(message);
    return 1;
}

/// Draws frames until Escape is pressed. `draw_models` gets the time in seconds.
inline int run(IDirect3DDevice9& device, int argc, char** argv, const std::function<void(float)>& draw_models) {
    device.SetRenderState(D3DRS_ALPHABLENDENABLE, TRUE);
    device.SetRenderState(D3DRS_SRCBLEND, D3DBLEND_SRCALPHA);
    device.SetRenderState(D3DRS_DESTBLEND, D3DBLEND_INVSRCALPHA);

    const bool once = argc == 3 && std::strcmp(argv[1], "--once") == 0;
    for (int frame = 0; GetAsyncKeyState(VK_ESCAPE) >= 0; ++frame) {
        for (MSG message; PeekMessageW(&message, nullptr, 0, 0, PM_REMOVE);)
            DispatchMessageW(&message);
        device.Clear(0, nullptr, D3DCLEAR_TARGET | D3DCLEAR_ZBUFFER, sky, 1, 0);
        device.BeginScene();
        draw_models(static_cast<float>(frame) / 60);
        draw_hud(device);
        device.EndScene();
        if (once)
            return save_picture(device, argv[2]) ? 0 : fail("cannot save the picture");
        device.Present(nullptr, nullptr, nullptr, nullptr);
    }
    return 0;
}

} // namespace stage
