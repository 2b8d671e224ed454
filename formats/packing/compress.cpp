#include "formats/packing/compress.h"

#include "formats/packing/codec_versions.h"
#include "formats/packing/index_pieces.h"
#include "formats/packing/writer.h"
#include "formats/support/system/parallel.h"
#include "formats/unpack/pieces.h"

#include <meshoptimizer.h>
#include <zstd.h>

#include <algorithm>
#include <cstring>

namespace meshc::pack {
namespace {

using detail::Codec;
using detail::Piece;

/// Bytes of the plain pack that suit one codec.
struct Region {
    std::size_t offset;
    std::size_t size;
    Codec codec;
    Index stride;
};

/// For each vertex buffer; 0 if nothing reads it.
std::vector<Index> vertex_buffer_strides(const Pack& pack) {
    std::vector<Index> strides(pack.vertex_buffers.size(), 0);
    for (const Part& part : pack.parts) {
        for (const Stream& stream : pack.streams[part.streams])
            strides[stream.buffer] = stream.stride;
        for (const MorphStream& stream : pack.morph_streams[part.morph_streams])
            if (!stream.is_sparse())
                strides[stream.buffer] = sizeof(MorphVertex);
    }
    for (const BufferSwap& swap : pack.swaps)
        strides[swap.to] = strides[swap.from];
    return strides;
}

/// The pack's vertices and indices, by their offset in the file.
std::vector<Region> find_buffer_regions(ByteView file, const Pack& pack) {
    const auto offset_of = [&](const auto& buffer) {
        return static_cast<std::size_t>(pack.bytes(buffer) - file.data());
    };
    std::vector<Region> regions;
    const std::vector<Index> strides = vertex_buffer_strides(pack);
    for (Index index = 0; index < pack.vertex_buffers.size(); ++index) {
        const VertexBuffer& buffer = pack.vertex_buffers[index];
        const Index stride = strides[index];
        if (stride > 0 && stride <= detail::max_vertex_stride)
            regions.push_back({offset_of(buffer), buffer.size - buffer.size % stride, Codec::vertices, stride});
    }

    const std::vector<Part> parts(pack.parts.begin(), pack.parts.end());
    for (Index index = 0; index < pack.index_buffers.size(); ++index) {
        const IndexBuffer& buffer = pack.index_buffers[index];
        for (const IndexPiece& piece : index_pieces(parts, index, buffer))
            regions.push_back({.offset = offset_of(buffer) + std::size_t{piece.first} * buffer.index_size,
                               .size = std::size_t{piece.count} * buffer.index_size,
                               .codec = piece.is_triangle_list ? Codec::triangles : Codec::indices,
                               .stride = buffer.index_size});
    }
    std::stable_sort(regions.begin(), regions.end(),
                     [](const Region& a, const Region& b) { return a.offset < b.offset; });
    return regions;
}

/// Cuts the whole file into regions that each fit a piece. What is not a buffer goes through zstd alone.
std::vector<Region> plan_pieces(ByteView file, const Pack& pack) {
    std::vector<Region> pieces;
    std::size_t end = 0;
    const auto add_up_to = [&](std::size_t new_end, Codec codec, Index stride) {
        while (end < new_end) {
            const std::size_t size = std::min<std::size_t>(new_end - end, detail::max_piece_size / stride * stride);
            pieces.push_back({end, size, codec, stride});
            end += size;
        }
    };
    for (const Region& region : find_buffer_regions(file, pack)) {
        if (region.offset < end) // The format lets buffers overlap.
            continue;
        add_up_to(region.offset, Codec::bytes, 1);
        add_up_to(region.offset + region.size, region.codec, region.stride);
    }
    add_up_to(file.size(), Codec::bytes, 1);
    return pieces;
}

Array<Index> widened_indices(ByteView plain, Index index_size) {
    Array<Index> indices(plain.size() / index_size);
    if (index_size == sizeof(Index))
        std::memcpy(indices.data(), plain.data(), plain.size());
    else
        std::copy_n(reinterpret_cast<const std::uint16_t*>(plain.data()), indices.size(), indices.begin());
    return indices;
}

/// Empty if the piece's codec would not give back exactly these bytes.
Bytes encode_exactly(const Piece& piece, ByteView plain) {
    Bytes encoded(detail::max_encoded_size(plain.size()));
    const std::size_t count = plain.size() / piece.stride;
    if (piece.codec == Codec::vertices) {
        encoded.resize(meshopt_encodeVertexBuffer(encoded.data(), encoded.size(), plain.data(), count, piece.stride));
    } else {
        const Array<Index> indices = widened_indices(plain, piece.stride);
        if (piece.codec == Codec::triangles)
            encoded.resize(meshopt_encodeIndexBuffer(encoded.data(), encoded.size(), indices.data(), count));
        else
            encoded.resize(meshopt_encodeIndexSequence(encoded.data(), encoded.size(), indices.data(), count));
    }

    Bytes decoded(plain.size());
    const bool is_exact = detail::decode_piece(piece, encoded.data(), encoded.size(), decoded.data()) &&
                          std::memcmp(decoded.data(), plain.data(), plain.size()) == 0;
    return is_exact ? encoded : Bytes();
}

Bytes to_zstd_frame(ByteView content) {
    Bytes frame(ZSTD_compressBound(content.size()));
    const std::size_t size = ZSTD_compress(frame.data(), frame.size(), content.data(), content.size(), zstd_level);
    if (ZSTD_isError(size) != 0) // With room for the worst case, it can lack only memory.
        throw std::bad_alloc();
    return {frame.data(), frame.data() + size};
}

/// Returns the frame, and fills in the record. A codec that is not exact gives way to a more general one. That happens
/// to triangles in another rotation, and to some that repeat a vertex.
Bytes compress_piece(ByteView file, const Region& region, Piece& piece) {
    const ByteView plain = file.subspan(region.offset, region.size);
    piece.codec = region.codec;
    piece.stride = static_cast<std::uint16_t>(region.stride);
    piece.plain_size = count_of(plain);

    Bytes encoded;
    if (piece.codec != Codec::bytes)
        encoded = encode_exactly(piece, plain);
    if (encoded.empty() && piece.codec == Codec::triangles) {
        piece.codec = Codec::indices;
        encoded = encode_exactly(piece, plain);
    }
    if (encoded.empty()) {
        piece.codec = Codec::bytes;
        piece.stride = 1;
    }
    Bytes frame = to_zstd_frame(encoded.empty() ? plain : ByteView(encoded));
    piece.frame_size = count_of(frame);
    return frame;
}

} // namespace

Bytes compress(ByteView file, const Pack& pack) {
    MESHC_ASSERT(file.size() == pack.header.file_size);
    const std::vector<Region> regions = plan_pieces(file, pack);
    std::vector<Piece> pieces(regions.size());
    std::vector<Bytes> frames(regions.size());
    const PinnedCodecVersions pinned;
    parallel_tasks(regions.size(),
                   [&](Index index) { frames[index] = compress_piece(file, regions[index], pieces[index]); });

    const detail::PieceTable table{.plain_size = pack.header.file_size, .piece_count = count_of(pieces)};
    std::vector<ByteView> contents = {
        {reinterpret_cast<const unsigned char*>(&table), sizeof table},
        {reinterpret_cast<const unsigned char*>(pieces.data()), pieces.size() * sizeof(Piece)}};
    append(contents, frames);
    return write_compressed_file(contents);
}

std::string zstd_version() {
    return ZSTD_versionString();
}

} // namespace meshc::pack
