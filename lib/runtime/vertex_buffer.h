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

    /// Keeps a range of vertices writable until it is destroyed. It converts to false if the lock failed.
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

    /// In vertices, as are `first` and `count` below.
    UINT size() const { return count_; }
    IDirect3DVertexBuffer9* get() const { return buffer_.get(); }

    /// Locking all of a dynamic buffer discards what it held.
    Lock lock(UINT first, UINT count);
    /// Copies `count` vertices into the buffer, starting at its vertex `first`.
    Status set(UINT first, const void* vertices, UINT count);

    /// Binds the buffer and draws `count` vertices, under whatever states are set.
    Status draw(IDirect3DDevice9& device, D3DPRIMITIVETYPE type, UINT first, UINT count) const;

private:
    /// False for an empty range. It subtracts, since `first + count` could overflow.
    bool contains_range(UINT first, UINT count) const {
        return count > 0 && first <= count_ && count <= count_ - first;
    }

    ComPtr<IDirect3DVertexBuffer9> buffer_;
    ComPtr<IDirect3DVertexDeclaration9> declaration_;
    DWORD fvf_ = 0;
    UINT stride_ = 0;
    UINT count_ = 0;
    Usage usage_ = Usage::lasting;
};

/// Sets the states for debug lines, or with D3DFVF_XYZRHW for a 2D overlay: unlit vertex colours, times `texture` if it
/// is not null, alpha-blended and never culled.
void bind_overlay(DeviceStates& states, IDirect3DTexture9* texture);

} // namespace meshc::runtime
