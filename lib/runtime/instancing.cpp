// Hardware instancing: one draw call for a part of many instances.
#include "lib/runtime/part_renderer.h"

#include <algorithm>
#include <cassert>

namespace meshc::runtime::detail {
namespace {

/// The buffer of instances holds at least this many. One that is too small is replaced by one twice the size needed.
constexpr UINT min_instance_capacity = 4096;
/// Keeps the buffer's size, and a stream's frequency, far from their limits.
constexpr std::size_t max_instances_per_call = std::size_t{1} << 20;

/// They may differ in their world matrices, their blends and the colours of their tints.
bool can_share_call(const PartDraw& a, const PartDraw& b) {
    const bool same_vertices = &a.part == &b.part && &a.loaded == &b.loaded && a.variant == b.variant;
    return same_vertices && a.opacity == b.opacity && compare_states(a.appearance, b.appearance) == 0 &&
           mirrors(a.world) == mirrors(b.world);
}

InstanceVertex instance_vertex(const PartDraw& draw) {
    const pack::Float4& tint = draw.appearance.tint;
    return {columns_of(draw.world), {tint[0], tint[1], tint[2], draw.blend}};
}

/// A lit part that shows both sides takes two passes. If they are blended, each instance needs both before the next.
bool blends_two_passes(const PartDraw& draw, const PartInputs& inputs) {
    if (!is_see_through(draw))
        return false;
    const Look look(draw, inputs);
    return look.cull == Cull::none && look.is_lit();
}

} // namespace

bool PartRenderer::can_instance(const PartDraw& draw) {
    const bool is_indexed = draw.part.index_buffer != pack::none;
    if (!has_instancing() || !is_indexed)
        return false;
    const PartBinding& binding = binding_of(draw);
    return can_bind(binding.layouts->instanced) && !blends_two_passes(draw, binding.inputs);
}

Status PartRenderer::draw_in_batches(const PartDraw* const* draws, std::size_t count) {
    for (std::size_t first = 0; first < count;) {
        const std::size_t limit = (std::min)(count - first, max_instances_per_call);
        std::size_t run = 1;
        if (can_instance(*draws[first])) {
            while (run < limit && can_share_call(*draws[first], *draws[first + run]))
                ++run;
        }
        Status status = run > 1 ? draw_instanced(draws + first, static_cast<UINT>(run)) : draw(*draws[first]);
        if (!status.ok())
            return status;
        first += run;
    }
    return {};
}

Status PartRenderer::draw_instanced(const PartDraw* const* draws, UINT count) {
    const PartDraw& first = *draws[0];
    VertexSource source{binding_of(first), ShaderKind::instanced};
    source.instance_count = count;
    Status status = upload_instances(draws, count, source.extra[0]);
    if (!status.ok())
        return status;
    return draw_from(first, source);
}

Status PartRenderer::reserve_instances(std::size_t count) {
    const auto needed = static_cast<UINT>((std::min)(count, max_instances_per_call));
    if (instance_buffer_.size() >= needed)
        return {};
    constexpr DWORD no_fvf = 0;
    const UINT capacity = (std::max)(2 * needed, min_instance_capacity);
    states.unbind(instance_buffer_.get());
    used_instances_ = 0;
    return instance_buffer_.create(states.device, no_fvf, sizeof(InstanceVertex), capacity,
                                   VertexBuffer::Usage::dynamic);
}

Status PartRenderer::upload_instances(const PartDraw* const* draws, UINT count, BoundStream& stream) {
    constexpr UINT stride = sizeof(InstanceVertex);
    Status status = reserve_instances(count);
    if (!status.ok())
        return status;

    // Adding to the buffer spares the driver a new copy of it for each call.
    if (!has_stream_offsets() || count > instance_buffer_.size() - used_instances_)
        used_instances_ = 0;
    const DWORD flags = used_instances_ == 0 ? D3DLOCK_DISCARD : D3DLOCK_NOOVERWRITE;
    stream = {instance_buffer_.get(), used_instances_ * stride, stride};
    const VertexBuffer::Lock lock(stream.buffer, stream.offset, count * stride, flags);
    if (!lock)
        return {D3DERR_INVALIDCALL, "cannot lock the buffer of instances"};
    used_instances_ += count;

    auto* vertices = lock.as<InstanceVertex>();
    for (UINT index = 0; index < count; ++index)
        vertices[index] = instance_vertex(*draws[index]);
    return {};
}

} // namespace meshc::runtime::detail
