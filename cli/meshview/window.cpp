#include "cli/meshview/window.h"

#include "cli/meshview/errors.h"
#include "cli/meshview/viewer.h"

#include <windowsx.h>

#include <exception>
#include <stdexcept>

namespace meshc::view {
namespace {

constexpr DWORD lost_device_wait_ms = 100;
constexpr DWORD max_closing_ms = 4000; ///< Windows ends a program five seconds after its console is closed.
constexpr UINT_PTR tick_timer_id = 1;
constexpr UINT tick_ms = 25;
constexpr WPARAM max_ascii = 127;

/// What the window procedure works on. It paints there, because while the user moves or sizes the window, a loop of
/// Windows's own dispatches the messages.
struct RunningWindow {
    HWND window;
    IDirect3DDevice9& device;
    Viewer& viewer;
    POINT last_mouse{};
    std::exception_ptr failure{}; ///< An exception may not pass through Windows's code.
};

RunningWindow* running_window = nullptr; ///< Null outside `run_window`.
HWND shown_window = nullptr;             ///< For the thread that handles Ctrl-C.

void request_redraw(HWND window) {
    InvalidateRect(window, nullptr, FALSE);
}

bool viewport_has_size(IDirect3DDevice9& device, UINT width, UINT height) {
    D3DVIEWPORT9 viewport{};
    if (FAILED(device.GetViewport(&viewport)))
        return false;
    return viewport.Width == width && viewport.Height == height;
}

/// Resets the device if it was lost or the window's size has changed. False while it stays lost.
bool reset_device_if_needed(HWND window, IDirect3DDevice9& device, Viewer& viewer, UINT width, UINT height) {
    const HRESULT state = device.TestCooperativeLevel();
    if (state == D3DERR_DEVICELOST)
        return false;
    if (state == D3D_OK && viewport_has_size(device, width, height))
        return true;

    D3DPRESENT_PARAMETERS parameters = present_parameters(window, width, height);
    viewer.prepare_for_reset();
    const HRESULT result = device.Reset(&parameters);
    if (result == D3DERR_DEVICELOST)
        return false;
    check(result, "reset the device");
    return true;
}

/// False if the device is lost.
bool paint(HWND window, IDirect3DDevice9& device, Viewer& viewer) {
    RECT client_area{};
    GetClientRect(window, &client_area);
    if (IsRectEmpty(&client_area))
        return true;
    const auto width = static_cast<UINT>(client_area.right);
    const auto height = static_cast<UINT>(client_area.bottom);
    if (!reset_device_if_needed(window, device, viewer, width, height))
        return false;

    viewer.draw(/*with_text=*/true);
    const HRESULT result = device.Present(nullptr, nullptr, nullptr, nullptr);
    return result != D3DERR_DEVICELOST;
}

/// Passes a timer, key or mouse message to the viewer, and returns whether a redraw is needed.
bool handle_input(RunningWindow& running, UINT message, WPARAM wparam, LPARAM lparam) {
    Viewer& viewer = running.viewer;
    switch (message) {
    case WM_TIMER: return viewer.tick();
    case WM_CHAR: return wparam <= max_ascii && viewer.press(static_cast<char>(wparam));
    case WM_MOUSEWHEEL: viewer.zoom(static_cast<float>(GET_WHEEL_DELTA_WPARAM(wparam)) / WHEEL_DELTA); return true;
    case WM_MOUSEMOVE: {
        const POINT mouse{GET_X_LPARAM(lparam), GET_Y_LPARAM(lparam)};
        const bool dragging = (wparam & MK_LBUTTON) != 0;
        if (dragging)
            viewer.rotate(mouse.x - running.last_mouse.x, mouse.y - running.last_mouse.y);
        running.last_mouse = mouse;
        return dragging;
    }
    default: return false;
    }
}

/// Returns whether Windows has nothing left to do for the message.
bool handle_message(RunningWindow& running, UINT message, WPARAM wparam, LPARAM lparam) {
    if (message != WM_PAINT) {
        if (handle_input(running, message, wparam, lparam))
            request_redraw(running.window);
        return false;
    }
    ValidateRect(running.window, nullptr);
    if (!paint(running.window, running.device, running.viewer)) { // The device is lost: try again shortly.
        Sleep(lost_device_wait_ms);
        request_redraw(running.window);
    }
    return true;
}

LRESULT CALLBACK window_procedure(HWND window, UINT message, WPARAM wparam, LPARAM lparam) {
    const bool pressed_escape = message == WM_KEYDOWN && wparam == VK_ESCAPE;
    if (message == WM_CLOSE || pressed_escape) {
        PostQuitMessage(0);
        return 0;
    }
    RunningWindow* const running = running_window;
    if (running != nullptr && !running->failure) {
        try {
            if (handle_message(*running, message, wparam, lparam))
                return 0;
        } catch (...) {
            running->failure = std::current_exception();
            PostQuitMessage(0);
        }
    }
    return DefWindowProcW(window, message, wparam, lparam);
}

/// Closes the window on Ctrl-C or with the console, so that the program can remove its temporary files.
BOOL WINAPI close_window(DWORD /*event*/) {
    PostMessageW(shown_window, WM_CLOSE, 0, 0);
    Sleep(max_closing_ms);
    return FALSE;
}

} // namespace

HWND create_window(const std::wstring& title, UINT size) {
    WNDCLASSW window_class{};
    window_class.style = CS_HREDRAW | CS_VREDRAW;
    window_class.lpfnWndProc = window_procedure;
    window_class.hInstance = GetModuleHandleW(nullptr);
    window_class.hCursor = LoadCursorW(nullptr, IDC_ARROW);
    window_class.lpszClassName = L"meshview";
    RegisterClassW(&window_class);

    RECT frame{0, 0, static_cast<LONG>(size), static_cast<LONG>(size)};
    AdjustWindowRect(&frame, WS_OVERLAPPEDWINDOW, FALSE);
    const LONG outer_width = frame.right - frame.left;
    const LONG outer_height = frame.bottom - frame.top;
    HWND window =
        CreateWindowW(window_class.lpszClassName, title.c_str(), WS_OVERLAPPEDWINDOW, CW_USEDEFAULT, CW_USEDEFAULT,
                      outer_width, outer_height, nullptr, nullptr, window_class.hInstance, nullptr);
    if (window == nullptr)
        throw std::runtime_error("cannot create a window; under Wine, check that DISPLAY names an X server");
    return window;
}

D3DPRESENT_PARAMETERS present_parameters(HWND window, UINT width, UINT height) {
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
    D3DPRESENT_PARAMETERS parameters = present_parameters(window, size, size);
    runtime::ComPtr<IDirect3DDevice9> device;
    check(direct3d->CreateDevice(D3DADAPTER_DEFAULT, D3DDEVTYPE_HAL, window, D3DCREATE_HARDWARE_VERTEXPROCESSING,
                                 &parameters, runtime::Receive(device)),
          "create a Direct3D 9 device");
    return device;
}

void run_window(HWND window, IDirect3DDevice9& device, Viewer& viewer) {
    RunningWindow running{window, device, viewer};
    running_window = &running;
    shown_window = window;
    SetConsoleCtrlHandler(close_window, TRUE);
    ShowWindow(window, SW_SHOWNORMAL);
    SetTimer(window, tick_timer_id, tick_ms, nullptr);
    MSG message{};
    while (GetMessageW(&message, nullptr, 0, 0) > 0) {
        TranslateMessage(&message);
        DispatchMessageW(&message);
    }
    running_window = nullptr;
    if (running.failure)
        std::rethrow_exception(running.failure);
}

} // namespace meshc::view
