// `read_contents` checks every stated size. Only then does `unpack_contents` allocate and decode.
#include "formats/unpack/unpack.h"

#include "formats/unpack/pieces.h"

#include <meshoptimizer.h>
#include <zstd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

namespace meshc::pack {
namespace {

using detail::Codec;
using detail::Piece;

// The first byte of each codec's data is one of these, plus the version.
constexpr int vertex_header = 0xA0;
constexpr int triangle_header = 0xE0;
constexpr int index_header = 0xD0;

/// The compressed section, once it is checked.
struct Contents {
    std::size_t plain_size = 0;
    std::size_t scratch_size = 0; ///< The most that a frame holds for one of meshoptimizer's codecs.
    Table<Piece> pieces;
    const unsigned char* frames = nullptr;
};

Status refusal(Fault fault, const char* message) {
    Status status{fault, {}};
    std::snprintf(status.message.data(), status.message.size(), "%s", message);
    return status;
}

Status invalid_piece(std::uint32_t index, const char* rule) {
    Status status{Fault::invalid, {}};
    std::snprintf(status.message.data(), status.message.size(), "compressed piece %u is invalid: %s",
                  static_cast<unsigned>(index), rule);
    return status;
}

/// meshoptimizer only asserts these rules. `offset` is the piece's place in the plain pack.
bool suits_codec(const Piece& piece, std::uint64_t offset) {
    const std::uint32_t stride = piece.stride;
    if (piece.codec == Codec::bytes)
        return stride == 1;
    if (piece.codec == Codec::vertices) {
        const bool is_vertex_stride = stride > 0 && stride <= detail::max_vertex_stride && stride % 4 == 0;
        return is_vertex_stride && piece.plain_size % stride == 0;
    }
    const bool is_index_stride = stride == 2 || stride == 4;
    const std::uint32_t group = piece.codec == Codec::triangles ? 3 : 1;
    return is_index_stride && piece.plain_size % (group * stride) == 0 && offset % stride == 0;
}

/// Whether the piece's codec can make its plain bytes of this many.
bool is_possible_content_size(const Piece& piece, std::uint64_t size) {
    if (piece.codec == Codec::bytes)
        return size == piece.plain_size;
    // At best, two bits stand for 16 bytes of vertices. Indices shrink less.
    constexpr std::uint32_t max_ratio = 64;
    return size > piece.plain_size / max_ratio && size <= detail::max_encoded_size(piece.plain_size);
}

/// The rule that a piece breaks, or null. `available` bytes start at `frame`.
const char* broken_piece_rule(const Piece& piece, std::uint64_t offset, const unsigned char* frame,
                              std::size_t available) {
    if (piece.plain_size == 0 || piece.plain_size > detail::max_piece_size)
        return "its size must be 1 byte to 1 MiB";
    if (!suits_codec(piece, offset))
        return "its stride, size or place does not suit its codec";
    if (piece.frame_size > available)
        return "its frame runs past the end of the section";

    // The library would also take the formats of its early releases, and frames that hold nothing.
    std::uint32_t frame_magic = 0;
    if (piece.frame_size >= sizeof frame_magic)
        std::memcpy(&frame_magic, frame, sizeof frame_magic);
    if (frame_magic != ZSTD_MAGICNUMBER || ZSTD_findFrameCompressedSize(frame, piece.frame_size) != piece.frame_size)
        return "its bytes are not one whole zstd frame";
    // The library's values for an unknown size and for an error are too large to pass.
    if (!is_possible_content_size(piece, ZSTD_getFrameContentSize(frame, piece.frame_size)))
        return "the size that its frame states does not suit its own";
    return nullptr;
}

/// Checks the pieces against their frames, which take `frames_size` bytes, and sets `scratch_size`.
Status check_pieces(Contents& contents, std::size_t frames_size) {
    std::uint64_t offset = 0;
    std::size_t frame_offset = 0;
    for (std::uint32_t index = 0; index < contents.pieces.size(); ++index) {
        const Piece& piece = contents.pieces[index];
        const unsigned char* const frame = contents.frames + frame_offset;
        if (piece.codec > Codec::indices)
            return refusal(Fault::too_new,
                           "the pack is compressed with an unknown codec; use a newer meshc or runtime");
        if (const char* rule = broken_piece_rule(piece, offset, frame, frames_size - frame_offset))
            return invalid_piece(index, rule);

        const auto content_size = static_cast<std::size_t>(ZSTD_getFrameContentSize(frame, piece.frame_size));
        if (piece.codec != Codec::bytes && content_size > contents.scratch_size)
            contents.scratch_size = content_size;
        offset += piece.plain_size;
        frame_offset += piece.frame_size;
    }
    if (offset != contents.plain_size || offset < sizeof(Header))
        return refusal(Fault::invalid, "the compressed pieces do not add up to a pack of the stated size");
    if (frame_offset != frames_size)
        return refusal(Fault::invalid, "the compressed section goes on after its last frame");
    return {};
}

Status read_contents(const void* bytes, std::size_t size, Contents& contents) {
    // `open` checks the header, the checksum and the section's bounds before it reports compression.
    Pack unused;
    const Status opened = open(bytes, size, unused);
    if (opened.ok())
        return refusal(Fault::invalid, "the pack is not compressed; open it as it is");
    if (opened.fault != Fault::compressed)
        return opened;

    const auto* const file = static_cast<const unsigned char*>(bytes);
    Section section{};
    std::memcpy(&section, file + sizeof(Header), sizeof section);
    detail::PieceTable table{};
    if (section.record_size != 1 || section.record_count < sizeof table)
        return refusal(Fault::invalid, "the compressed section has the wrong record size, or is too short");
    std::memcpy(&table, file + section.offset, sizeof table);
    const std::size_t rest = section.record_count - sizeof table;
    if (table.piece_count > rest / sizeof(Piece))
        return refusal(Fault::invalid, "the table of compressed pieces runs past the end of its section");

    const unsigned char* const records = file + section.offset + sizeof table;
    const std::size_t records_size = table.piece_count * sizeof(Piece);
    contents.plain_size = table.plain_size;
    contents.pieces = Table<Piece>(records, table.piece_count, sizeof(Piece));
    contents.frames = records + records_size;
    return check_pieces(contents, rest - records_size);
}

/// False if the frame or the codec's data is damaged.
bool unpack_piece(ZSTD_DCtx* context, const Piece& piece, const unsigned char* frame, unsigned char* scratch,
                  unsigned char* plain) {
    const auto size = static_cast<std::size_t>(ZSTD_getFrameContentSize(frame, piece.frame_size));
    unsigned char* const content = piece.codec == Codec::bytes ? plain : scratch;
    if (ZSTD_decompressDCtx(context, content, size, frame, piece.frame_size) != size)
        return false;
    return piece.codec == Codec::bytes || detail::decode_piece(piece, content, size, plain);
}

struct FreeMemory {
    void operator()(unsigned char* memory) const { std::free(memory); }
    void operator()(ZSTD_DCtx* context) const { ZSTD_freeDCtx(context); }
};

Status unpack_contents(const Contents& contents, unsigned char* plain) {
    const std::unique_ptr<ZSTD_DCtx, FreeMemory> context(ZSTD_createDCtx());
    // One more byte, since `malloc` may give null for none.
    const std::unique_ptr<unsigned char, FreeMemory> scratch(
        static_cast<unsigned char*>(std::malloc(contents.scratch_size + 1)));
    if (!context || !scratch)
        return refusal(Fault::too_large, "there is not enough memory to unpack the pack");

    const unsigned char* frame = contents.frames;
    std::size_t offset = 0;
    for (std::uint32_t index = 0; index < contents.pieces.size(); ++index) {
        const Piece& piece = contents.pieces[index];
        if (!unpack_piece(context.get(), piece, frame, scratch.get(), plain + offset))
            return invalid_piece(index, "its data does not decode");
        frame += piece.frame_size;
        offset += piece.plain_size;
    }
    if (is_compressed(plain, contents.plain_size))
        return refusal(Fault::invalid, "the compressed pack holds another compressed pack");
    return {};
}

Status check_room(const Contents& contents, std::size_t room) {
    if (contents.plain_size <= room)
        return {};
    Status status{Fault::too_large, {}};
    std::snprintf(status.message.data(), status.message.size(),
                  "the pack unpacks to %u bytes, and the program allows only %u",
                  static_cast<unsigned>(contents.plain_size), static_cast<unsigned>(room));
    return status;
}

} // namespace

bool detail::decode_piece(const Piece& piece, const unsigned char* encoded, std::size_t encoded_size,
                          unsigned char* plain) {
    if (encoded_size == 0)
        return false;
    // Newer releases of meshoptimizer decode newer versions too. They are refused, so that all builds agree.
    const std::size_t count = piece.plain_size / piece.stride;
    switch (piece.codec) {
    case Codec::vertices:
        return encoded[0] == vertex_header + vertex_codec_version &&
               meshopt_decodeVertexBuffer(plain, count, piece.stride, encoded, encoded_size) == 0;
    case Codec::triangles:
        return encoded[0] == triangle_header + index_codec_version &&
               meshopt_decodeIndexBuffer(plain, count, piece.stride, encoded, encoded_size) == 0;
    case Codec::indices:
        return encoded[0] == index_header + index_codec_version &&
               meshopt_decodeIndexSequence(plain, count, piece.stride, encoded, encoded_size) == 0;
    default: return false;
    }
}

Status unpacked_size(const void* bytes, std::size_t size, std::size_t& plain_size) {
    Contents contents;
    const Status status = read_contents(bytes, size, contents);
    plain_size = status.ok() ? contents.plain_size : 0;
    return status;
}

Status unpack(const void* bytes, std::size_t size, void* plain, std::size_t capacity) {
    if (reinterpret_cast<std::uintptr_t>(plain) % memory_alignment != 0)
        return refusal(Fault::misaligned, "a pack's memory must start at a multiple of 4 bytes");
    Contents contents;
    Status status = read_contents(bytes, size, contents);
    if (status.ok())
        status = check_room(contents, capacity);
    if (status.ok())
        status = unpack_contents(contents, static_cast<unsigned char*>(plain));
    return status;
}

Status unpack(std::vector<unsigned char>& file, std::size_t max_size) {
    if (!is_compressed(file.data(), file.size()))
        return {};
    Contents contents;
    Status status = read_contents(file.data(), file.size(), contents);
    if (status.ok())
        status = check_room(contents, max_size < file.max_size() ? max_size : file.max_size());
    if (!status.ok())
        return status;

    std::vector<unsigned char> plain(contents.plain_size);
    status = unpack_contents(contents, plain.data());
    if (status.ok())
        file.swap(plain);
    return status;
}

} // namespace meshc::pack
