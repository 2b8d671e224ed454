#include "lib/runtime/geometry.h"

#include "formats/pack/attribute_reader.h"

namespace meshc::runtime {

void bind_geometry(DeviceStates& states, const DevicePack& loaded, const pack::Part& part,
                   const pack::Variant* variant) {
    states.set_declaration(loaded.declarations[part.declaration].get());
    UINT number = 0;
    for (const pack::Stream& stream : loaded.records.streams[part.streams])
        states.set_stream(number++,
                          loaded.vertex_buffers[pack::buffer_in_variant(loaded.records, stream.buffer, variant)].get(),
                          stream.offset, stream.stride);
    if (part.index_buffer != pack::none)
        states.set_indices(loaded.index_buffers[part.index_buffer].get());
}

HRESULT submit(IDirect3DDevice9& device, const pack::Part& part) {
    const auto type = static_cast<D3DPRIMITIVETYPE>(part.primitive);
    if (part.index_buffer == pack::none)
        return device.DrawPrimitive(type, part.base_vertex, part.primitive_count);
    return device.DrawIndexedPrimitive(type, static_cast<INT>(part.base_vertex), part.min_index, part.vertex_span,
                                       part.start_index, part.primitive_count);
}

} // namespace meshc::runtime
