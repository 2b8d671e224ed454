// A window and the Direct3D 9 device that draws in it. These functions throw on failure.
#pragma once

#include "lib/runtime/com_ptr.h"

#include <d3d9.h>

#include <string>

namespace meshc::view {

class Viewer;

/// A hidden window whose client area is `size` by `size` pixels, if the screen allows it.
HWND create_window(const std::wstring& title, UINT size);

/// A windowed X8R8G8B8 back buffer with a depth buffer.
D3DPRESENT_PARAMETERS present_parameters(HWND window, UINT width, UINT height);

/// A device whose back buffer is `size` by `size` pixels.
runtime::ComPtr<IDirect3DDevice9> create_device(HWND window, UINT size);

/// Shows the window until the user closes it, and passes the user's input on to the viewer.
void run_window(HWND window, IDirect3DDevice9& device, Viewer& viewer);

} // namespace meshc::view
