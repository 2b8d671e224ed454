#include "cli/meshview/window.h"

#include "cli/meshview/errors.h"
#include "cli/meshview/viewer.h"

#include <utility>

namespace meshc::view {
namespace {

/// Posted in place of painting, which may throw and so cannot run inside the window procedure.
constexpr UINT redraw_message = WM_APP;
constexpr DWORD lost_device_wait_ms = 100;
constexpr UINT tick_ms = 25;

LRESULT CALLBACK handle_message(HWND window, UINT message, WPARAM word, LPARAM detail) {
    if (message == WM_CLOSE || (message == WM_KEYDOWN && word == VK_ESCAPE)) {
        PostQuitMessage(0);
        return 0;
    }
    if (message == WM_PAINT)
        PostMessageW(window, redraw_message, 0, 0);
    return DefWindowProcW(window, message, word, detail);
}

/// Resets the device if it was lost or the window's size has changed. False while it stays lost.
bool fit_device(HWND window, IDirect3DDevice9& device, Viewer& viewer, UINT width, UINT height) {
    const HRESULT state = device.TestCooperativeLevel();
    if (state == D3DERR_DEVICELOST)
        return false;
    D3DVIEWPORT9 viewport{};
    if (state == D3D_OK && SUCCEEDED(device.GetViewport(&viewport)) && viewport.Width == width &&
        viewport.Height == height)
        return true;

    D3DPRESENT_PARAMETERS parameters = presentation(window, width, height);
    viewer.prepare_for_reset();
    const HRESULT result = device.Reset(&parameters);
    if (result == D3DERR_DEVICELOST)
        return false;
    check(result, "reset the device");
    return true;
}

/// False if the device is lost.
bool paint(HWND window, IDirect3DDevice9& device, Viewer& viewer) {
    RECT inside{};
    GetClientRect(window, &inside);
    if (IsRectEmpty(&inside))
        return true;
    if (!fit_device(window, device, viewer, static_cast<UINT>(inside.right), static_cast<UINT>(inside.bottom)))
        return false;
    viewer.draw(true);
    return device.Present(nullptr, nullptr, nullptr, nullptr) != D3DERR_DEVICELOST;
}

/// Says whether the picture has changed. `mouse` is where the pointer was last.
bool pass_on(const MSG& message, Viewer& viewer, POINT& mouse) {
    switch (message.message) {
    case WM_TIMER: return viewer.tick();
    case WM_CHAR: return message.wParam < 128 && viewer.press(static_cast<char>(message.wParam));
    case WM_MOUSEWHEEL:
        viewer.zoom(static_cast<float>(GET_WHEEL_DELTA_WPARAM(message.wParam)) / WHEEL_DELTA);
        return true;
    case WM_MOUSEMOVE: {
        const POINT last = std::exchange(mouse, message.pt);
        const bool dragging = (message.wParam & MK_LBUTTON) != 0;
        if (dragging)
            viewer.turn(mouse.x - last.x, mouse.y - last.y);
        return dragging;
    }
    default: return false;
    }
}

} // namespace

HWND create_window(const std::wstring& title, UINT size) {
    WNDCLASSW kind{};
    kind.style = CS_HREDRAW | CS_VREDRAW;
    kind.lpfnWndProc = handle_message;
    kind.hInstance = GetModuleHandleW(nullptr);
    kind.hCursor = LoadCursorW(nullptr, IDC_ARROW);
    kind.lpszClassName = L"meshview";
    RegisterClassW(&kind);

    RECT frame{0, 0, static_cast<LONG>(size), static_cast<LONG>(size)};
    AdjustWindowRect(&frame, WS_OVERLAPPEDWINDOW, FALSE);
    HWND window =
        CreateWindowW(kind.lpszClassName, title.c_str(), WS_OVERLAPPEDWINDOW, CW_USEDEFAULT, CW_USEDEFAULT,
                      frame.right - frame.left, frame.bottom - frame.top, nullptr, nullptr, kind.hInstance, nullptr);
    if (window == nullptr)
        throw std::runtime_error("cannot create a window; under Wine, check that DISPLAY names an X server");
    return window;
}

D3DPRESENT_PARAMETERS presentation(HWND window, UINT width, UINT height) {
    D3DPRESENT_PARAMETERS parameters{};
    parameters.BackBufferWidth = width;
    parameters.BackBufferHeight = height;
    parameters.BackBufferFormat = D3DFMT_X8R8G8B8;
    parameters.SwapEffect = D3DSWAPEFFECT_DISCARD;
    parameters.hDeviceWindow = window;
    parameters.Windowed = TRUE;
    parameters.EnableAutoDepthStencil = TRUE;
    parameters.AutoDepthStencilFormat = D3DFMT_D24X8;
    return parameters;
}

runtime::ComPtr<IDirect3DDevice9> create_device(HWND window, UINT size) {
    const runtime::ComPtr<IDirect3D9> direct3d(Direct3DCreate9(D3D_SDK_VERSION));
    if (!direct3d)
        throw std::runtime_error("cannot start Direct3D 9");
    D3DPRESENT_PARAMETERS parameters = presentation(window, size, size);
    runtime::ComPtr<IDirect3DDevice9> device;
    check(direct3d->CreateDevice(D3DADAPTER_DEFAULT, D3DDEVTYPE_HAL, window, D3DCREATE_HARDWARE_VERTEXPROCESSING,
                                 &parameters, runtime::Receive(device)),
          "create a Direct3D 9 device");
    return device;
}

void run_window(HWND window, IDirect3DDevice9& device, Viewer& viewer) {
    ShowWindow(window, SW_SHOWNORMAL);
    SetTimer(window, 1, tick_ms, nullptr);
    POINT mouse{};
    for (MSG message{}; GetMessageW(&message, nullptr, 0, 0) > 0;) {
        if (message.hwnd != window || message.message != redraw_message) {
            if (message.hwnd == window && pass_on(message, viewer, mouse))
                InvalidateRect(window, nullptr, FALSE);
            TranslateMessage(&message);
            DispatchMessageW(&message);
        } else if (!paint(window, device, viewer)) {
            Sleep(lost_device_wait_ms);
            InvalidateRect(window, nullptr, FALSE);
        }
    }
}

} // namespace meshc::view
