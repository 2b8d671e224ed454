// Reads a part's indices, as a device would. Standard C++17.
#pragma once

#include "formats/pack/reader.h"

#include <cstring>

namespace meshc::pack {

/// Indices are counted from the part's base vertex, as `AttributeReader` takes them. `open` has checked that each lies
/// in the part's vertex span.
class IndexReader {
public:
    IndexReader(const Pack& pack, const Part& part) : primitive_(part.primitive) {
        if (part.index_buffer == none)
            return;
        const IndexBuffer& buffer = pack.index_buffers[part.index_buffer];
        index_size_ = buffer.index_size;
        first_ = pack.bytes(buffer) + part.start_index * index_size_;
    }

    /// `corner` must be below `corners_read`. A part without an index buffer has the indices 0, 1, 2 and so on.
    std::uint32_t operator()(std::uint32_t corner) const {
        if (first_ == nullptr)
            return corner;
        return index_size_ == sizeof(std::uint16_t) ? read<std::uint16_t>(corner) : read<std::uint32_t>(corner);
    }

    /// One triangle of a list, a strip or a fan, wound as a list would store it. `number` must be below the part's
    /// `primitive_count`.
    std::array<std::uint32_t, 3> triangle(std::uint32_t number) const {
        if (primitive_ == Primitive::triangle_list)
            return at_corners(3 * number, 3 * number + 1, 3 * number + 2);
        if (primitive_ == Primitive::triangle_fan)
            return at_corners(0, number + 1, number + 2);
        // Every other triangle of a strip is stored with the opposite winding.
        if (number % 2 == 0)
            return at_corners(number, number + 1, number + 2);
        return at_corners(number, number + 2, number + 1);
    }

private:
    template <class Stored>
    std::uint32_t read(std::uint32_t corner) const {
        Stored index = 0;
        std::memcpy(&index, first_ + corner * sizeof index, sizeof index);
        return index;
    }

    std::array<std::uint32_t, 3> at_corners(std::uint32_t a, std::uint32_t b, std::uint32_t c) const {
        return {(*this)(a), (*this)(b), (*this)(c)};
    }

    Primitive primitive_;
    const unsigned char* first_ = nullptr; ///< Null if the part has no index buffer.
    std::size_t index_size_ = 0;
};

} // namespace meshc::pack
