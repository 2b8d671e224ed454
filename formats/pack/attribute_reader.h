// Reads a part's vertices through its declaration, as a device would. Standard C++17.
#pragma once

#include "formats/pack/element_codec.h"
#include "formats/pack/reader.h"

#include <cmath>

namespace meshc::pack {

/// The vertex buffer to bind in place of `buffer`. `variant` is one of the model's, or null.
inline std::uint32_t buffer_in_variant(const Pack& pack, std::uint32_t buffer, const Variant* variant) {
    for (const BufferSwap& swap : pack.swaps[variant != nullptr ? variant->swaps : Range{}])
        if (swap.from == buffer)
            return swap.to;
    return buffer;
}

/// Where a part keeps an attribute. False if it has no such attribute.
class AttributeReader {
public:
    AttributeReader() = default;
    AttributeReader(const Pack& pack, const Model& model, const Part& part, Semantic semantic, std::uint32_t set = 0,
                    const Variant* variant = nullptr)
        : attribute(pack.find_attribute(model, semantic, set)),
          element(attribute != nullptr ? pack.find_element(pack.declarations[part.declaration], *attribute) : nullptr) {
        if (element == nullptr)
            return;
        stream = pack.streams[part.streams.first + element->stream];
        stream.buffer = buffer_in_variant(pack, stream.buffer, variant);
        first_ = pack.bytes(pack.vertex_buffers[stream.buffer]) + stream.offset +
                 std::size_t{part.base_vertex} * stream.stride + element->offset;
    }

    explicit operator bool() const { return element != nullptr; }

    /// The value at an index of the part, with `fallback` for the components that are not stored, and 0 for any that
    /// is not finite.
    Float4 operator()(std::uint32_t index, Float4 fallback = {}) const {
        if (element == nullptr)
            return fallback;
        const Float4 read = decode_element(element->type, first_ + std::size_t{index} * stream.stride);
        for (std::size_t at = 0; at < attribute->component_count; ++at) {
            const float value = read[attribute->first_component + at] * attribute->scale[at] + attribute->offset[at];
            fallback[at] = std::isfinite(value) ? value : 0;
        }
        return fallback;
    }

    const Attribute* attribute = nullptr;
    const Element* element = nullptr;
    Stream stream{};

private:
    const unsigned char* first_ = nullptr;
};

} // namespace meshc::pack
