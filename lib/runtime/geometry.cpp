#include "lib/runtime/geometry.h"

#include "formats/pack/attribute_reader.h"

#include <cassert>

namespace meshc::runtime {

void bind_geometry(DeviceStates& states, const DevicePack& loaded, const pack::Part& part,
                   const pack::Variant* variant) {
    assert(part.declaration < loaded.declarations.size());
    assert(part.index_buffer == pack::none || part.index_buffer < loaded.index_buffers.size());
    states.set_declaration(loaded.declarations[part.declaration].get());

    const pack::Table<pack::Stream> streams = loaded.records.streams[part.streams];
    for (std::uint32_t number = 0; number < streams.size(); ++number) {
        const pack::Stream& stream = streams[number];
        const std::uint32_t buffer = pack::buffer_in_variant(loaded.records, stream.buffer, variant);
        states.set_stream(number, loaded.vertex_buffers[buffer].get(), stream.offset, stream.stride);
    }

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
