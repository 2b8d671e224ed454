// The vertex declarations of the built-in shaders. Their inputs are fixed, so each vertex layout gets declarations that
// map its elements to them. A layout names no buffer, so many parts share it.
#pragma once

#include "formats/pack/attribute_reader.h"
#include "lib/runtime/com_ptr.h"

#include <d3d9.h>

#include <array>

namespace meshc::runtime::detail {

/// Where a stream's vertices come from.
struct StreamOrigin {
    enum class Kind : std::uint8_t {
        own,   ///< One of the part's streams.
        extra, ///< One that the draw supplies: instances or a morph.
        zeros, ///< A single vertex of zeros, for the inputs that the part lacks.
    };

    Kind kind = Kind::zeros;
    std::uint8_t index = 0;

    bool operator==(const StreamOrigin& other) const { return kind == other.kind && index == other.index; }
};

struct ShaderLayout {
    ComPtr<IDirect3DVertexDeclaration9> declaration; ///< Null if the part has no use for it, or the device refused it.
    std::array<StreamOrigin, pack::max_streams> streams{};
    UINT stream_count = 0;
};

/// Gathers a shader's inputs into streams, which are numbered in the order of their first inputs.
class LayoutBuilder {
public:
    /// The size that the vertex of zeros needs.
    static constexpr UINT zero_vertex_size = pack::max_elements * sizeof(D3DCOLOR);

    void add(D3DDECLUSAGE usage, BYTE usage_index, StreamOrigin origin, WORD offset, BYTE type);
    void add_zeros(D3DDECLUSAGE usage, BYTE usage_index);
    /// From the part's own streams. An absent attribute reads zeros.
    void add_attribute(D3DDECLUSAGE usage, BYTE usage_index, const pack::AttributeReader& attribute);

    /// In the order that Direct3D wants, and ended by D3DDECL_END().
    const D3DVERTEXELEMENT9* elements() const { return elements_.data(); }
    UINT element_count() const { return element_count_; }
    UINT stream_count() const { return stream_count_; }
    StreamOrigin stream(UINT number) const { return streams_[number]; }

    /// Leaves the declaration null if it fails.
    HRESULT build(IDirect3DDevice9& device, ShaderLayout& layout) const;

private:
    WORD find_or_add_stream(StreamOrigin origin, WORD offset);

    std::array<D3DVERTEXELEMENT9, pack::max_elements + 1> elements_{{D3DDECL_END()}};
    std::array<StreamOrigin, pack::max_elements> streams_{};
    UINT element_count_ = 0;
    UINT stream_count_ = 0;
};

} // namespace meshc::runtime::detail
