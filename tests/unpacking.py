"""Unpacks a compressed pack as docs/pack-format.md specifies it, with the two libraries and no code of meshc's."""

import ctypes
import struct
from collections import namedtuple
from ctypes import c_size_t

Piece = namedtuple("Piece", "codec stride plain_size frame")
ZSTD, MESHOPTIMIZER = ctypes.CDLL("libzstd.so"), ctypes.CDLL("libmeshoptimizer.so")
BYTES, VERTICES, TRIANGLES, INDICES = range(4)
# For each codec, its decoder and the first byte of its data.
DECODERS = {
    VERTICES: ("meshopt_decodeVertexBuffer", 0xA0),
    TRIANGLES: ("meshopt_decodeIndexBuffer", 0xE1),
    INDICES: ("meshopt_decodeIndexSequence", 0xD1),
}


def pieces_of(file: bytes) -> list[Piece]:
    header = struct.unpack_from("<8sHHI8xI4x4sI", file)
    if header != (b"MESHPACK", 1, 1, len(file), 1, b"ZSTD", 1):
        raise ValueError("not a whole compressed pack")
    (start,) = struct.unpack_from("<I", file, 40)
    plain_size, count = struct.unpack_from("<II", file, start)
    pieces, end = [], start + 8 + 12 * count
    for codec, stride, size, frame_size in struct.iter_unpack("<HHII", file[start + 8 : end]):
        pieces.append(Piece(codec, stride, size, file[end : end + frame_size]))
        end += frame_size
    if (end, sum(piece.plain_size for piece in pieces)) != (len(file), plain_size):
        raise ValueError("the pieces do not add up")
    return pieces


def content_of(piece: Piece) -> bytes:
    content = ctypes.create_string_buffer(2 * piece.plain_size + 8192)
    size = ZSTD.ZSTD_decompress(content, c_size_t(len(content)), piece.frame, c_size_t(len(piece.frame)))
    if size < 0:
        raise ValueError("zstd refuses a frame")
    return content.raw[:size]


def decoded(piece: Piece) -> bytes:
    content = content_of(piece)
    if piece.codec == BYTES:
        return content
    name, first_byte = DECODERS[piece.codec]
    decode = MESHOPTIMIZER[name]
    plain = ctypes.create_string_buffer(piece.plain_size)
    count = c_size_t(piece.plain_size // piece.stride)
    if content[0] != first_byte or decode(plain, count, c_size_t(piece.stride), content, c_size_t(len(content))):
        raise ValueError("a piece is damaged, or has another version of its codec")
    return plain.raw


def unpack(file: bytes) -> bytes:
    return b"".join(map(decoded, pieces_of(file)))
