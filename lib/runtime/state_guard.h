// Restores a game's device states after the runtime has drawn.
#pragma once

#include "lib/runtime/com_ptr.h"
#include "lib/runtime/status.h"

namespace meshc::runtime {

/// Saves the device's states, and restores them when it is destroyed. That covers all that a D3DSBT_ALL state block
/// holds, and so every state that the runtime sets, but not render targets. Guards may nest, and work on a pure device.
///
/// Like any state block, a guard must be gone before `Reset`. After it has gone, call `Renderer::begin` before you draw
/// with that renderer again.
class StateGuard {
public:
    explicit StateGuard(IDirect3DDevice9& device) : StateGuard(&device) {}
    explicit StateGuard(IDirect3DDevice9* device);
    ~StateGuard();
    StateGuard(const StateGuard&) = delete;
    StateGuard& operator=(const StateGuard&) = delete;

    /// Whether the states were saved. That fails without memory, or between BeginStateBlock and EndStateBlock; the
    /// guard then does nothing.
    Status status() const { return status_of(result_, "save the device's states"); }

private:
    IDirect3DDevice9* device_;
    ComPtr<IDirect3DStateBlock9> saved_;
    HRESULT result_ = E_POINTER;
};

} // namespace meshc::runtime
