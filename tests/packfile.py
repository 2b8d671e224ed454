"""Reads a pack as docs/pack-format.md specifies it, sharing no code with meshc.

    pack = packfile.read("robot.meshpack")
    model = pack.models[0]
    for part in pack.level_parts(model, 0):
        for a, b, c in pack.triangle_values(model, part, Semantic.POSITION): ...

A range field is a `range`, so `pack.nodes[model.nodes[0]]` is a model's first node. A name field is a `str`.
"""

import struct
from collections import namedtuple
from collections.abc import Iterator
from enum import IntEnum
from itertools import islice
from pathlib import Path
from typing import Any

Record = Any  # a named tuple with the fields that SECTIONS gives
Vector = tuple[float, ...]
Triangle = tuple[Vector, ...]

NONE = 0xFFFFFFFF
Semantic = IntEnum(
    "Semantic", "POSITION NORMAL TANGENT BINORMAL UV COLOR WEIGHTS JOINTS NEXT_POSITION NEXT_NORMAL", start=0
)
Primitive = IntEnum("Primitive", "POINT_LIST LINE_LIST LINE_STRIP TRIANGLE_LIST TRIANGLE_STRIP TRIANGLE_FAN")
Bounds = namedtuple("Bounds", "min max center radius")

# Tag: the list's name in a Pack, and the record's fields. A field is a u32 unless a type follows its name.
SECTIONS = {
    "MODL": ("models", "name:name flags nodes:range levels:range attributes:range variants:range bounds:bounds "
                       "ambient:3f morphs:range clips:range"),
    "NODE": ("nodes", "name:name parent local:matrix inverse_rest:matrix"),
    "LEVL": ("levels", "error:f parts:range triangle_count vertex_count"),
    "PART": ("parts", "node material declaration streams:range index_buffer primitive base_vertex min_index "
                      "vertex_span start_index primitive_count matrix bounds:bounds joints:range morph_streams:range"),
    "STRM": ("streams", "buffer offset stride"),
    "MTRX": ("matrices", "x:3f y:3f z:3f translation:3f"),
    "ATTR": ("attributes", "semantic:B set:B usage:B usage_index:B first_component:H component_count:H scale:4f "
                           "offset:4f error:f"),
    "VARI": ("variants", "name:name swaps:range"),
    "SWAP": ("swaps", "from_buffer to_buffer"),
    "MATL": ("materials", "name:name diffuse:4f ambient:4f specular:4f emissive:4f power:f vertex_tint:4f blend "
                          "alpha_reference flags slots:range"),
    "SLOT": ("slots", "role texture uv_set wrap_u wrap_v"),
    "TEXR": ("textures", "name:name storage flags format width height mip_count offset size"),
    "DECL": ("declarations", "elements:range fvf stream_count strides:16H"),
    "ELEM": ("elements", "stream:H offset:H type:B method:B usage:B usage_index:B"),
    "VBUF": ("vertex_buffers", "offset size"),
    "IBUF": ("index_buffers", "offset size index_size"),
    "JONT": ("joints", "node inverse_bind:matrix"),
    "MRPH": ("morphs", "name:name rest_weight:f"),
    "MSTR": ("morph_streams", "morph buffer offset"),
    "CLIP": ("clips", "name:name duration:f tracks:range bounds:bounds"),
    "TRAK": ("tracks", "property target keys:range"),
    "KEYS": ("keys", "time:f value:4f"),
    "SMPL": ("samplers", "filter"),
    "SPLT": ("splits", "source_number first"),
    "SUBS": ("subsets", "materials:range"),
    "EMIS": ("emissive_maps", "factor:3f"),
    "SPMS": ("sparse_streams", "vertices:range"),
    "SPMV": ("sparse_vertices", "vertex position:3f normal:3f"),
    "VERR": ("visible_errors", "error:f"),
}  # fmt: skip
FIELD_FORMATS = {"": "I", "name": "I", "range": "2I", "matrix": "12f", "bounds": "10f"}

# Indexed by D3DDECLTYPE: the name, how it is stored, and what a shader divides by.
ELEMENT_TYPES = [
    ("float1", "1f", 1), ("float2", "2f", 1), ("float3", "3f", 1), ("float4", "4f", 1), ("d3dcolor", "4B", 255),
    ("ubyte4", "4B", 1), ("short2", "2h", 1), ("short4", "4h", 1), ("ubyte4n", "4B", 255), ("short2n", "2h", 32767),
    ("short4n", "4h", 32767), ("ushort2n", "2H", 65535), ("ushort4n", "4H", 65535), ("udec3", "I", 1),
    ("dec3n", "I", 511), ("float16_2", "2e", 1), ("float16_4", "4e", 1),
]  # fmt: skip


def record_fields(tag: str) -> list[tuple[str, str, str]]:
    """The (name, type, struct format) of each field of a section's record."""
    fields = (field.partition(":") for field in SECTIONS[tag][1].split())
    return [(name, kind, "<" + FIELD_FORMATS.get(kind, kind)) for name, _, kind in fields]


def shader_input(element_type: int, data: bytes, offset: int = 0) -> Vector:
    """The four components that a shader reads from an element of this D3DDECLTYPE."""
    name, stored, divisor = ELEMENT_TYPES[element_type]
    values = list(struct.unpack_from("<" + stored, data, offset))
    if name == "d3dcolor":
        values = [values[index] for index in (2, 1, 0, 3)]
    if name in ("udec3", "dec3n"):
        values = [values[0] >> shift & 1023 for shift in (0, 10, 20)]
    if name == "dec3n":
        values = [value - 1024 if value >= 512 else value for value in values]
    return tuple(value / divisor for value in values) + (0.0, 0.0, 0.0, 1.0)[len(values) :]


def corner_count(part: Record) -> int:
    """The indices, or without them the vertices, that a part reads."""
    each, shared = {1: (1, 0), 2: (2, 0), 3: (1, 1), 4: (3, 0), 5: (1, 2), 6: (1, 2)}[part.primitive]
    return each * int(part.primitive_count) + shared


class Pack:
    """Has a list of named tuples for each of SECTIONS, and the bytes `strings` and `data`. Skips the checksum."""

    def __init__(self, file: bytes) -> None:
        magic, major, self.minor_version, size, self.checksum, count = struct.unpack_from("<8sHHIQI", file)
        if (magic, major, size) != (b"MESHPACK", 1, len(file)):
            raise ValueError("not a whole pack of version 1")
        sections = {}
        for tag, flags, offset, record_size, record_count in struct.iter_unpack("<4s4I", file[32 : 32 + 20 * count]):
            tag = tag.decode("ascii")
            if flags & 1 and tag not in (*SECTIONS, "STRS", "DATA"):
                raise ValueError(f"section {tag} is required but unknown")
            sections[tag] = (file[offset : offset + record_size * record_count], record_size)

        absent = (b"", 1)
        self.strings = sections.get("STRS", absent)[0]
        self.data = sections.get("DATA", absent)[0]
        self._lists = {SECTIONS[tag][0]: list(self._records(tag, *sections.get(tag, absent))) for tag in SECTIONS}

    def __getattr__(self, name: str) -> list[Record]:
        if name not in self._lists:
            raise AttributeError(name)
        return self._lists[name]

    def emissive_map_factor(self, material: int) -> Vector:
        return tuple(self.emissive_maps[material].factor) if self.emissive_maps else (1.0, 1.0, 1.0)

    def visible_error(self, model: Record, level: int) -> float:
        return float((self.visible_errors or self.levels)[model.levels[level]].error)

    def _records(self, tag: str, section: bytes, record_size: int) -> Iterator[Record]:
        fields = record_fields(tag)
        record = namedtuple(tag, [name for name, _, _ in fields])  # type: ignore[misc]
        for offset in range(0, len(section), record_size):
            values = []
            for _, kind, stored in fields:
                values.append(self._field(kind, struct.unpack_from(stored, section, offset)))
                offset += struct.calcsize(stored)
            yield record(*values)

    def _field(self, kind: str, values: tuple[Any, ...]) -> Any:
        if kind == "name":
            return self.strings[values[0] : self.strings.index(0, values[0])].decode()
        if kind == "range":
            return range(values[0], values[0] + values[1])
        if kind == "matrix":
            return (values[0:3], values[3:6], values[6:9], values[9:12])
        if kind == "bounds":
            return Bounds(values[0:3], values[3:6], values[6:9], values[9])
        return values if len(values) > 1 else values[0]

    def contents(self, record: Record) -> bytes:
        """The bytes of a vertex buffer, an index buffer or an embedded texture."""
        return self.data[record.offset : record.offset + record.size]

    def level_parts(self, model: Record, level: int = 0) -> list[Record]:
        return [self.parts[index] for index in self.levels[model.levels[level]].parts]

    def corners(self, part: Record) -> list[int]:
        """The vertex at each corner that the part reads, with the base vertex added."""
        indices = tuple(range(corner_count(part)))
        if part.index_buffer != NONE:
            buffer = self.index_buffers[part.index_buffer]
            stored = f"<{len(indices)}{'H' if buffer.index_size == 2 else 'I'}"
            indices = struct.unpack_from(stored, self.data, buffer.offset + part.start_index * buffer.index_size)
        return [part.base_vertex + index for index in indices]

    def triangles(self, part: Record) -> list[tuple[int, int, int]]:
        """The part's triangles as three vertices each, all wound alike, without those that join strips."""
        corners = self.corners(part)
        if part.primitive == Primitive.TRIANGLE_LIST:
            return list(zip(corners[0::3], corners[1::3], corners[2::3]))
        runs = zip(corners, islice(corners, 1, None), islice(corners, 2, None))
        if part.primitive == Primitive.TRIANGLE_STRIP:
            return [(b, a, c) if odd % 2 else (a, b, c) for odd, (a, b, c) in enumerate(runs) if len({a, b, c}) == 3]
        if part.primitive == Primitive.TRIANGLE_FAN:
            return [(corners[0], b, c) for _, b, c in runs]
        return []

    def values(self, model: Record, part: Record, semantic: int, set_index: int = 0) -> dict[int, Vector]:
        """{vertex: value} over the part's span, before the part's matrix; empty if it lacks the attribute."""
        attributes = (self.attributes[index] for index in model.attributes)
        attribute = next((a for a in attributes if (a.semantic, a.set) == (semantic, set_index)), None)
        if attribute is None:
            return {}
        elements = (self.elements[index] for index in self.declarations[part.declaration].elements)
        element = next((e for e in elements if (e.usage, e.usage_index) == attribute[2:4]), None)
        if element is None:
            return {}

        stream = self.streams[part.streams[element.stream]]
        start = self.vertex_buffers[stream.buffer].offset + stream.offset + element.offset

        def value(vertex: int) -> Vector:
            read = shader_input(element.type, self.data, start + vertex * stream.stride)[attribute.first_component :]
            return tuple(read[i] * attribute.scale[i] + attribute.offset[i] for i in range(attribute.component_count))

        first = part.base_vertex + part.min_index
        return {vertex: value(vertex) for vertex in range(first, first + part.vertex_span)}

    def morph_offsets(self, part: Record, stream: Record) -> dict[int, Vector]:
        """{vertex: what the morph adds to its position, then to its normal} over the part's span."""
        span = range(part.min_index, part.min_index + part.vertex_span)
        if stream.buffer == NONE:
            listed = (self.sparse_vertices[index] for index in self.sparse_streams[stream.offset].vertices)
            offsets = {record.vertex: record.position + record.normal for record in listed}
            return {part.base_vertex + index: offsets.get(index, (0.0,) * 6) for index in span}
        start = self.vertex_buffers[stream.buffer].offset + stream.offset
        return {part.base_vertex + index: struct.unpack_from("<6f", self.data, start + 24 * index) for index in span}

    def triangle_values(self, model: Record, part: Record, semantic: int, set_index: int = 0) -> list[Triangle]:
        """The attribute at the three corners of each triangle, before the part's matrix."""
        values = self.values(model, part, semantic, set_index)
        return [tuple(values[vertex] for vertex in triangle) for triangle in self.triangles(part)]

    def triangle_positions(self, model: Record, part: Record) -> list[Triangle]:
        """The three corners of each triangle, in model space."""
        triangles = self.triangle_values(model, part, Semantic.POSITION)
        if part.matrix == NONE:
            return triangles
        columns = list(zip(*self.matrices[part.matrix]))
        return [
            tuple(tuple(x * a + y * b + z * c + d for a, b, c, d in columns) for x, y, z, *_ in triangle)
            for triangle in triangles
        ]


def read(path: str | Path) -> Pack:
    return Pack(Path(path).read_bytes())
