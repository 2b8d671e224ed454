"""Writes a shape as a binary FBX file, with the arrays and the compression that Maya gives a mesh."""

import struct
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from shapes import Shape

VERSION = 7400
END_OF_LIST = bytes(13)
Value = int | str | NDArray[np.float64] | NDArray[np.int64]


@dataclass
class Record:
    name: str
    values: list[Value] = field(default_factory=list)
    children: list["Record"] = field(default_factory=list)


def encode_value(value: Value, has_ids: bool) -> bytes:
    if isinstance(value, int):
        return struct.pack("<cq", b"L", value) if has_ids else struct.pack("<ci", b"I", value)
    if isinstance(value, str):
        return struct.pack("<cI", b"S", len(value)) + value.encode("ascii")
    kind, element = (b"d", "<f8") if value.dtype == np.float64 else (b"i", "<i4")
    packed = zlib.compress(value.astype(element).tobytes(), 1)
    return struct.pack("<cIII", kind, value.size, 1, len(packed)) + packed


def append_record(record: Record, file: bytearray) -> None:
    start = len(file)
    data = b"".join(encode_value(value, record.name in ("Model", "Geometry", "C")) for value in record.values)
    file += struct.pack("<IIIB", 0, len(record.values), len(data), len(record.name)) + record.name.encode("ascii") + data
    for child in record.children:
        append_record(child, file)
    if record.children:
        file += END_OF_LIST
    struct.pack_into("<I", file, start, len(file))


def corner_layer(name: str, reference: str, arrays: list[Record]) -> Record:
    kinds = [Record("MappingInformationType", ["ByPolygonVertex"]), Record("ReferenceInformationType", [reference])]
    return Record(name, [0], kinds + arrays)


def point_normals(shape: Shape) -> NDArray[np.float64]:
    first, second, third = (shape.positions[shape.faces[:, corner]] for corner in range(3))
    normals = np.zeros_like(shape.positions)
    np.add.at(normals, shape.faces, np.cross(second - first, third - first)[:, None])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return normals


def write_fbx(shapes: list[Shape], path: Path) -> None:
    (shape,) = shapes
    corners = shape.faces.copy()
    corners[:, -1] = ~corners[:, -1]
    # Maya's numbers are floats, which it writes as doubles.
    points, normals = (rows.astype(np.float32).astype(np.float64) for rows in (shape.positions, point_normals(shape)))
    uvs = (shape.uvs * (1, -1) + (0, 1)).astype(np.float32).astype(np.float64)
    layers = [
        corner_layer("LayerElementNormal", "Direct", [Record("Normals", [normals[shape.faces]])]),
        corner_layer("LayerElementUV", "IndexToDirect", [Record("UV", [uvs]), Record("UVIndex", [shape.face_uvs])]),
    ]
    listed = [Record("LayerElement", [], [Record("Type", [layer.name]), Record("TypedIndex", [0])]) for layer in layers]
    mesh = [Record("Vertices", [points]), Record("PolygonVertexIndex", [corners]), *layers, Record("Layer", [0], listed)]
    objects = [Record("Geometry", [1, "\0\1Geometry", "Mesh"], mesh), Record("Model", [2, "shape\0\1Model", "Mesh"], [Record("Version", [232])])]

    file = bytearray(b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", VERSION))
    append_record(Record("FBXHeaderExtension", [], [Record("FBXVersion", [VERSION])]), file)
    append_record(Record("Objects", [], objects), file)
    append_record(Record("Connections", [], [Record("C", ["OO", 2, 0]), Record("C", ["OO", 1, 2])]), file)
    path.write_bytes(file + END_OF_LIST)
