// Reads a part's vertices through its declaration, as a device would. Standard C++17.
#pragma once

#include "formats/pack/element_codec.h"
#include "formats/pack/reader.h"

#include <cmath>

namespace meshc::pack {

/// The vertex buffer to bind in place of `buffer`. `variant` is one of the model's, or null.
inline std::uint32_t buffer_in_variant(const Pack& pack, std::uint32_t buffer, const Variant* variant) {
    if (variant == nullptr)
        return buffer;
    for (const BufferSwap& swap : pack.swaps[variant->swaps])
        if (swap.from == buffer)
            return swap.to;
    return buffer;
}

/// Reads one attribute of a part's vertices. It converts to false if the part has no such attribute.
class AttributeReader {
public:
    AttributeReader() = default;
    AttributeReader(const Pack& pack, const Model& model, const Part& part, Semantic semantic, std::uint32_t set = 0,
                    const Variant* variant = nullptr)
        : attribute(pack.find_attribute(model, semantic, set)) {
        if (attribute == nullptr)
            return;
        element = pack.find_element(pack.declarations[part.declaration], *attribute);
        if (element == nullptr)
            return;
        stream = pack.streams[part.streams.first + element->stream];
        stream.buffer = buffer_in_variant(pack, stream.buffer, variant);
        const unsigned char* vertices = pack.bytes(pack.vertex_buffers[stream.buffer]) + stream.offset;
        first_ = vertices + std::size_t{part.base_vertex} * stream.stride + element->offset;
    }

    explicit operator bool() const { return element != nullptr; }

    /// The value at `index`, which is counted from the part's base vertex, as its index buffer counts. Components that
    /// are not stored come from `fallback`, and those that are not finite become 0.
    Float4 operator()(std::uint32_t index, Float4 fallback = {}) const {
        if (element == nullptr)
            return fallback;
        const Float4 stored = decode_element(element->type, first_ + std::size_t{index} * stream.stride);
        Float4 result = fallback;
        for (std::size_t component = 0; component < attribute->component_count; ++component) {
            const float scaled = stored[attribute->first_component + component] * attribute->scale[component];
            const float value = scaled + attribute->offset[component];
            result[component] = std::isfinite(value) ? value : 0;
        }
        return result;
    }

    const Attribute* attribute = nullptr;
    const Element* element = nullptr;
    Stream stream{};

private:
    const unsigned char* first_ = nullptr; ///< The element of the vertex at index 0.
};

} // namespace meshc::pack
