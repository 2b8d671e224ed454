#include "lib/runtime/vertex_buffer.h"

#include "formats/pack/d3d9_rules.h"
#include "lib/runtime/caps.h"
#include "lib/runtime/material.h"

#include <cassert>
#include <cstring>

namespace meshc::runtime {
namespace {

/// 0 if `type` is not a primitive type.
std::uint32_t count_primitives(D3DPRIMITIVETYPE type, UINT vertex_count) {
    if (type < D3DPT_POINTLIST || type > D3DPT_TRIANGLEFAN)
        return 0;
    return pack::primitives_made(static_cast<pack::Primitive>(type), vertex_count);
}

} // namespace

VertexBuffer::Lock::Lock(IDirect3DVertexBuffer9* buffer, UINT offset, UINT size, DWORD flags) : buffer_(buffer) {
    if (buffer == nullptr)
        return;
    const HRESULT result = buffer->Lock(offset, size, &memory_, flags);
    if (FAILED(result))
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

    const bool is_dynamic = usage == Usage::dynamic;
    const D3DPOOL pool = is_dynamic ? D3DPOOL_DEFAULT : lasting_pool(device);
    DWORD usage_flags = D3DUSAGE_WRITEONLY;
    if (is_dynamic)
        usage_flags |= D3DUSAGE_DYNAMIC;
    const HRESULT result = device.CreateVertexBuffer(stride * count, usage_flags, fvf, pool, Receive(buffer_), nullptr);
    if (FAILED(result))
        return status_of(result, "create a vertex buffer");

    fvf_ = fvf;
    stride_ = stride;
    count_ = count;
    usage_ = usage;
    return {};
}

Status VertexBuffer::create(IDirect3DDevice9& device, const D3DVERTEXELEMENT9* elements, UINT stride, UINT count,
                            Usage usage) {
    constexpr DWORD no_fvf = 0;
    Status status = create(device, no_fvf, stride, count, usage);
    if (!status.ok())
        return status;
    const HRESULT result = device.CreateVertexDeclaration(elements, Receive(declaration_));
    return status_of(result, "create a vertex declaration");
}

VertexBuffer::Lock VertexBuffer::lock(UINT first, UINT count) {
    if (!contains_range(first, count))
        return {nullptr, 0, 0, 0};
    const bool discards = usage_ == Usage::dynamic && count == count_;
    const DWORD flags = discards ? D3DLOCK_DISCARD : 0;
    return {buffer_.get(), first * stride_, count * stride_, flags};
}

Status VertexBuffer::set(UINT first, const void* vertices, UINT count) {
    const Lock locked = lock(first, count);
    if (!locked)
        return {E_INVALIDARG, "cannot lock those vertices; they must lie inside the buffer"};
    assert(vertices != nullptr);
    std::memcpy(locked.as<void>(), vertices, std::size_t{count} * stride_);
    return {};
}

Status VertexBuffer::draw(IDirect3DDevice9& device, D3DPRIMITIVETYPE type, UINT first, UINT count) const {
    const std::uint32_t primitive_count = count_primitives(type, count);
    if (!contains_range(first, count) || primitive_count == 0)
        return {E_INVALIDARG, "the vertices to draw must lie inside the buffer, and make a primitive"};

    if (declaration_)
        device.SetVertexDeclaration(declaration_.get());
    else
        device.SetFVF(fvf_);
    device.SetStreamSource(0, buffer_.get(), 0, stride_);
    const HRESULT result = device.DrawPrimitive(type, first, primitive_count);
    return status_of(result, "draw vertices");
}

void bind_overlay(DeviceStates& states, IDirect3DTexture9* texture) {
    pack::Material material{};
    material.blend = pack::Blend::blended;
    material.flags = pack::Material::two_sided;
    pack::TextureSlot slot{};
    slot.wrap_u = pack::Wrap::clamp;
    slot.wrap_v = pack::Wrap::clamp;
    const Surface surface{&material, &slot, texture};

    states.forget();
    states.device.SetPixelShader(nullptr);
    states.set_shader(nullptr);
    states.set(D3DRS_LIGHTING, FALSE);
    states.set(D3DRS_SPECULARENABLE, FALSE);
    bind_surface(states, surface, D3DCULL_NONE);
    bind_plain_stages(states, texture != nullptr);
}

} // namespace meshc::runtime
