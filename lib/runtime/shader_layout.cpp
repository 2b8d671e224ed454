#include "lib/runtime/shader_layout.h"

#include <algorithm>
#include <cassert>
#include <tuple>

namespace meshc::runtime::detail {

// An element that feeds two inputs goes in two streams, since not every device lets elements overlap.
WORD LayoutBuilder::find_or_add_stream(StreamOrigin origin, WORD offset) {
    for (UINT stream = 0; stream < stream_count_; ++stream) {
        const auto takes_place = [&](const D3DVERTEXELEMENT9& element) {
            return element.Stream == stream && element.Offset == offset;
        };
        if (streams_[stream] == origin && std::none_of(elements(), elements() + element_count_, takes_place))
            return static_cast<WORD>(stream);
    }
    streams_[stream_count_] = origin;
    return static_cast<WORD>(stream_count_++);
}

void LayoutBuilder::add(D3DDECLUSAGE usage, BYTE usage_index, StreamOrigin origin, WORD offset, BYTE type) {
    assert(element_count_ < pack::max_elements);
    const WORD stream = find_or_add_stream(origin, offset);
    const D3DVERTEXELEMENT9 element{stream, offset, type, D3DDECLMETHOD_DEFAULT, static_cast<BYTE>(usage), usage_index};

    // Insert it in order of stream, then offset. The terminator's stream is the highest.
    const auto precedes = [](const D3DVERTEXELEMENT9& a, const D3DVERTEXELEMENT9& b) {
        return std::tie(a.Stream, a.Offset) < std::tie(b.Stream, b.Offset);
    };
    D3DVERTEXELEMENT9* const end = elements_.data() + element_count_ + 1;
    D3DVERTEXELEMENT9* const place = std::upper_bound(elements_.data(), end, element, precedes);
    std::copy_backward(place, end, end + 1);
    *place = element;
    ++element_count_;
}

void LayoutBuilder::add_zeros(D3DDECLUSAGE usage, BYTE usage_index) {
    const auto offset = static_cast<WORD>(element_count_ * sizeof(D3DCOLOR));
    add(usage, usage_index, {StreamOrigin::Kind::zeros}, offset, D3DDECLTYPE_D3DCOLOR);
}

void LayoutBuilder::add_attribute(D3DDECLUSAGE usage, BYTE usage_index, const pack::AttributeReader& attribute) {
    if (!attribute) {
        add_zeros(usage, usage_index);
        return;
    }
    const pack::Element& element = *attribute.element;
    const StreamOrigin origin{StreamOrigin::Kind::own, static_cast<std::uint8_t>(element.stream)};
    add(usage, usage_index, origin, element.offset, static_cast<BYTE>(element.type));
}

HRESULT LayoutBuilder::build(IDirect3DDevice9& device, ShaderLayout& layout) const {
    layout = {};
    layout.stream_count = stream_count_;
    if (stream_count_ > layout.streams.size())
        return D3DERR_NOTAVAILABLE;
    std::copy_n(streams_.begin(), stream_count_, layout.streams.begin());
    return device.CreateVertexDeclaration(elements(), Receive(layout.declaration));
}

} // namespace meshc::runtime::detail
