#pragma once

#include "lib/runtime/com_ptr.h"
#include "lib/runtime/device_states.h"
#include "lib/runtime/status.h"

namespace meshc::runtime {

/// A program's own vertices, with their format.
class VertexBuffer {
public:
    enum class Usage {
        lasting, ///< It survives `Reset`.
        dynamic, ///< Quicker to fill each frame. Destroy it before `Reset`.
    };

    /// Writable vertices for as long as it lives. False if they could not be locked.
    class Lock {
    public:
        Lock(IDirect3DVertexBuffer9* buffer, UINT offset, UINT size, DWORD flags);
        ~Lock();
        Lock(const Lock&) = delete;
        Lock& operator=(const Lock&) = delete;

        explicit operator bool() const { return memory_ != nullptr; }
        template <class Vertex>
        Vertex* as() const {
            return static_cast<Vertex*>(memory_);
        }

    private:
        IDirect3DVertexBuffer9* buffer_;
        void* memory_ = nullptr;
    };

    /// `stride` is the size of the program's vertex. `elements` are of stream 0, and end in D3DDECL_END().
    Status create(IDirect3DDevice9& device, DWORD fvf, UINT stride, UINT count, Usage usage = Usage::lasting);
    Status create(IDirect3DDevice9& device, const D3DVERTEXELEMENT9* elements, UINT stride, UINT count,
                  Usage usage = Usage::lasting);

    UINT size() const { return count_; }
    IDirect3DVertexBuffer9* get() const { return buffer_.get(); }

    /// Locking all of a dynamic buffer discards what it held.
    Lock lock(UINT first, UINT count);
    Status set(UINT first, const void* vertices, UINT count);

    /// Binds the buffer and draws `count` vertices, under whatever states are set.
    Status draw(IDirect3DDevice9& device, D3DPRIMITIVETYPE type, UINT first, UINT count) const;

private:
    bool holds(UINT first, UINT count) const { return count > 0 && first <= count_ && count <= count_ - first; }

    ComPtr<IDirect3DVertexBuffer9> buffer_;
    ComPtr<IDirect3DVertexDeclaration9> declaration_;
    DWORD fvf_ = 0;
    UINT stride_ = 0;
    UINT count_ = 0;
    Usage usage_ = Usage::lasting;
};

/// The states for unlit vertices with a colour, times `texture` if there is one, blended by alpha and never culled:
/// lines in the scene, or with D3DFVF_XYZRHW a flat overlay.
void bind_overlay(DeviceStates& states, IDirect3DTexture9* texture);

} // namespace meshc::runtime
