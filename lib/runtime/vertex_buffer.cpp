#include "lib/runtime/vertex_buffer.h"

#include "formats/pack/d3d9_rules.h"
#include "lib/runtime/caps.h"
#include "lib/runtime/material.h"

#include <cstring>

namespace meshc::runtime {

VertexBuffer::Lock::Lock(IDirect3DVertexBuffer9* buffer, UINT offset, UINT size, DWORD flags) : buffer_(buffer) {
    if (buffer == nullptr || FAILED(buffer->Lock(offset, size, &memory_, flags)))
        memory_ = nullptr;
}

VertexBuffer::Lock::~Lock() {
    if (memory_ != nullptr)
        buffer_->Unlock();
}

Status VertexBuffer::create(IDirect3DDevice9& device, DWORD fvf, UINT stride, UINT count, Usage usage) {
    *this = {};
    if (stride == 0 || count == 0 || count > UINT32_MAX / stride)
        return {E_INVALIDARG, "a vertex buffer needs a stride and a count, and less than 4 GiB"};
    const bool dynamic = usage == Usage::dynamic;
    const HRESULT result =
        device.CreateVertexBuffer(stride * count, D3DUSAGE_WRITEONLY | (dynamic ? D3DUSAGE_DYNAMIC : 0), fvf,
                                  dynamic ? D3DPOOL_DEFAULT : lasting_pool(device), Receive(buffer_), nullptr);
    if (SUCCEEDED(result))
        std::tie(fvf_, stride_, count_, usage_) = std::tie(fvf, stride, count, usage);
    return status_of(result, "create a vertex buffer");
}

Status VertexBuffer::create(IDirect3DDevice9& device, const D3DVERTEXELEMENT9* elements, UINT stride, UINT count,
                            Usage usage) {
    if (Status status = create(device, DWORD{0}, stride, count, usage); !status.ok())
        return status;
    return status_of(device.CreateVertexDeclaration(elements, Receive(declaration_)), "create a vertex declaration");
}

VertexBuffer::Lock VertexBuffer::lock(UINT first, UINT count) {
    const DWORD flags = usage_ == Usage::dynamic && count == count_ ? D3DLOCK_DISCARD : 0;
    return {holds(first, count) ? buffer_.get() : nullptr, first * stride_, count * stride_, flags};
}

Status VertexBuffer::set(UINT first, const void* vertices, UINT count) {
    const Lock locked = lock(first, count);
    if (!locked)
        return {E_INVALIDARG, "cannot lock those vertices; they must lie inside the buffer"};
    std::memcpy(locked.as<void>(), vertices, std::size_t{count} * stride_);
    return {};
}

Status VertexBuffer::draw(IDirect3DDevice9& device, D3DPRIMITIVETYPE type, UINT first, UINT count) const {
    const std::uint32_t primitives = type >= D3DPT_POINTLIST && type <= D3DPT_TRIANGLEFAN
                                         ? pack::primitives_made(static_cast<pack::Primitive>(type), count)
                                         : 0;
    if (!holds(first, count) || primitives == 0)
        return {E_INVALIDARG, "the vertices to draw must lie inside the buffer, and make a primitive"};
    if (declaration_)
        device.SetVertexDeclaration(declaration_.get());
    else
        device.SetFVF(fvf_);
    device.SetStreamSource(0, buffer_.get(), 0, stride_);
    return status_of(device.DrawPrimitive(type, first, primitives), "draw vertices");
}

void bind_overlay(DeviceStates& states, IDirect3DTexture9* texture) {
    pack::Material blended{};
    blended.blend = pack::Blend::blended;
    blended.flags = pack::Material::two_sided;
    const pack::TextureSlot clamped{{}, 0, 0, pack::Wrap::clamp, pack::Wrap::clamp};
    states.forget();
    states.device.SetPixelShader(nullptr);
    states.set_shader(nullptr);
    states.set(D3DRS_LIGHTING, FALSE);
    states.set(D3DRS_SPECULARENABLE, FALSE);
    bind_surface(states, {&blended, &clamped, texture}, D3DCULL_NONE);
    bind_plain_stages(states, texture != nullptr);
}

} // namespace meshc::runtime
