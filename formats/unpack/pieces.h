// The records of a compressed pack, exactly as they are stored. docs/pack-format.md is the specification.
#pragma once

#include <cstddef>
#include <cstdint>

namespace meshc::pack::detail {

/// Starts the compressed section. The pieces' records follow it, and then their zstd frames.
struct PieceTable {
    std::uint32_t plain_size; ///< Of the whole plain pack.
    std::uint32_t piece_count;
};

/// What a piece went through before zstd.
enum class Codec : std::uint16_t { bytes, vertices, triangles, indices };

/// Consecutive bytes of the plain pack. Each piece starts where the one before it ends.
struct Piece {
    Codec codec;
    std::uint16_t stride; ///< The bytes of a vertex or an index; 1 for `Codec::bytes`.
    std::uint32_t plain_size;
    std::uint32_t frame_size;
};

static_assert(sizeof(PieceTable) == 8 && sizeof(Piece) == 12);

inline constexpr std::uint32_t max_piece_size = 1U << 20;
inline constexpr std::uint32_t max_vertex_stride = 256;

// The versions of meshoptimizer's formats. Every release from 0.14 on decodes these.
inline constexpr int vertex_codec_version = 0;
inline constexpr int index_codec_version = 1;

/// No codec makes more than this of `plain_size` bytes.
constexpr std::size_t max_encoded_size(std::size_t plain_size) {
    return 2 * plain_size + 8192;
}

/// Undoes a codec other than `Codec::bytes`, into `piece.plain_size` bytes. The piece's stride and size must suit its
/// codec. False if the data is damaged, or is of another version of the codec.
bool decode_piece(const Piece& piece, const unsigned char* encoded, std::size_t encoded_size, unsigned char* plain);

} // namespace meshc::pack::detail
