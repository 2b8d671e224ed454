#include "formats/packing/index_pieces.h"

#include "formats/unpack/pieces.h"

#include <algorithm>

namespace meshc::pack {
namespace {

constexpr Index max_piece_indices = 3 * 65536;
static_assert(max_piece_indices * sizeof(std::uint32_t) <= detail::max_piece_size);

/// The indices of each triangle list in the buffer, by their start.
std::vector<Range> find_triangle_lists(std::span<const Part> parts, Index buffer) {
    std::vector<Range> lists;
    for (const Part& part : parts)
        if (part.index_buffer == buffer && part.primitive == Primitive::triangle_list)
            lists.push_back({part.start_index, 3 * part.primitive_count});
    std::stable_sort(lists.begin(), lists.end(), [](Range a, Range b) { return a.first < b.first; });
    return lists;
}

void add_index_pieces(Index first, Index end, bool is_triangle_list, std::vector<IndexPiece>& pieces) {
    while (first < end) {
        const Index count = std::min(end - first, max_piece_indices);
        const bool follows_its_kind = !pieces.empty() && pieces.back().is_triangle_list == is_triangle_list;
        if (follows_its_kind && pieces.back().count + count <= max_piece_indices)
            pieces.back().count += count;
        else
            pieces.push_back({first, count, is_triangle_list});
        first += count;
    }
}

} // namespace

std::vector<IndexPiece> index_pieces(std::span<const Part> parts, Index buffer, const IndexBuffer& record) {
    std::vector<IndexPiece> pieces;
    Index end = 0;
    for (const Range list : find_triangle_lists(parts, buffer)) {
        if (list.first < end) // Parts may share indices.
            continue;
        add_index_pieces(end, list.first, /*is_triangle_list=*/false, pieces);
        end = list.first + list.count;
        add_index_pieces(list.first, end, /*is_triangle_list=*/true, pieces);
    }
    const Index index_count = record.size / record.index_size;
    MESHC_ASSERT(end <= index_count);
    add_index_pieces(end, index_count, /*is_triangle_list=*/false, pieces);
    return pieces;
}

} // namespace meshc::pack
