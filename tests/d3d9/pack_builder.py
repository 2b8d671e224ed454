"""Writes a pack of one model record by record, so that tests can say anything that the format allows."""

import math
import struct
from pathlib import Path

import packfile
from packfile import NONE, Primitive, Semantic

REQUIRED = 1
POINT, LINEAR = 1, 2
OPTIONAL_SECTIONS = ("SMPL", "SPLT", "SUBS", "EMIS", "VERR")  # Those of version 1.1.
FLOAT2, FLOAT3, FLOAT4, D3DCOLOR = 1, 2, 3, 4
POSITION, NORMAL, TEXCOORD, COLOR = 0, 3, 5, 10
# What `part` takes: the element's type, usage and usage index, and the semantic and set of each attribute in it.
INPUTS = {
    "positions": (FLOAT3, POSITION, 0, [(Semantic.POSITION, 0)]),
    "normals": (FLOAT3, NORMAL, 0, [(Semantic.NORMAL, 0)]),
    "colors": (D3DCOLOR, COLOR, 0, [(Semantic.COLOR, 0)]),
    "uvs": (FLOAT2, TEXCOORD, 0, [(Semantic.UV, 0)]),
    "uv_pairs": (FLOAT4, TEXCOORD, 1, [(Semantic.UV, 1), (Semantic.UV, 2)]),
}
COMPONENTS = {Semantic.POSITION: 3, Semantic.NORMAL: 3, Semantic.COLOR: 4, Semantic.UV: 2}


def xxh64(data):
    """XXH64 with seed 0, of 32 bytes or more in whole 8-byte words."""
    p1, p2, p3, p4 = 0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9, 0x85EBCA77C2B2AE63
    mask = 2**64 - 1

    def rotate(value, bits):
        return (value << bits | (value & mask) >> 64 - bits) & mask

    def mix(lane, word):
        return rotate(lane + word * p2, 31) * p1 & mask

    words = [word for (word,) in struct.iter_unpack("<Q", data)]
    lanes, striped = [p1 + p2, p2, 0, -p1], len(words) // 4 * 4
    for at in range(striped):
        lanes[at % 4] = mix(lanes[at % 4], words[at])
    value = sum(map(rotate, lanes, (1, 7, 12, 18)))
    for lane in lanes:
        value = (value ^ mix(0, lane)) * p1 + p4
    value += len(data)
    for word in words[striped:]:
        value = rotate(value ^ mix(0, word), 27) * p1 + p4
    for shift, prime in ((33, p2), (29, p3), (32, 1)):
        value &= mask
        value = (value ^ value >> shift) * prime
    return value & mask


def padded(data):
    return data + bytes(-len(data) % 16)


def pack_file(sections, minor_version=0):
    """A whole file. Each section is (tag, flags, the size of a record, bytes)."""
    table, body, start = b"", b"", 32 + len(padded(bytes(20 * len(sections))))
    for tag, flags, record_size, data in sections:
        table += struct.pack("<4s4I", tag, flags, start + len(body), record_size, len(data) // record_size)
        body += padded(data)
    checked = struct.pack("<II", len(sections), 0) + padded(table) + body
    return struct.pack("<8sHHIQ", b"MESHPACK", 1, minor_version, 24 + len(checked), xxh64(checked)) + checked


def encode(element_type, vertices):
    if element_type == D3DCOLOR:
        vertices = [[round(255 * rgba[channel]) for channel in (2, 1, 0, 3)] for rgba in vertices]
    return b"".join(struct.pack("<" + packfile.ELEMENT_TYPES[element_type][1], *vertex) for vertex in vertices)


class PackBuilder:
    def __init__(self):
        self.sections = {tag: [] for tag in packfile.SECTIONS}
        self.strings = b"\0"
        self.data = b""
        self.attributes = {}

    def add(self, tag, **fields):
        """Appends a record, with 0 in the fields not given, and gives its index."""
        record = b""
        for name, _, stored in packfile.record_fields(tag):
            value = fields.pop(name, struct.unpack(stored, bytes(struct.calcsize(stored))))
            record += struct.pack(stored, *(value if isinstance(value, (tuple, list)) else [value]))
        assert not fields, fields
        self.sections[tag].append(record)
        return len(self.sections[tag]) - 1

    def add_data(self, tag, data, **fields):
        offset, self.data = len(self.data), padded(self.data + data)
        return self.add(tag, offset=offset, size=len(data), **fields)

    def name(self, text):
        offset, self.strings = len(self.strings), self.strings + text.encode() + b"\0"
        return offset

    def material(self, texture=None, uv_set=0, wrap=(1, 1), role=0, **fields):
        if texture is not None:
            fields["slots"] = (self.add("SLOT", role=role, texture=texture, uv_set=uv_set, wrap_u=wrap[0], wrap_v=wrap[1]), 1)
        return self.add("MATL", **fields)

    def part(self, material, primitive=Primitive.TRIANGLE_FAN, count=2, indices=None, index_size=2, **fields):
        """Each of INPUTS among `fields` gets a stream of its own, with an offset and a gap after each vertex."""
        inputs = {name: fields.pop(name) for name in INPUTS if name in fields}
        first_element, first_stream, strides = len(self.sections["ELEM"]), len(self.sections["STRM"]), []
        for stream, (name, vertices) in enumerate(inputs.items()):
            element_type, usage, usage_index, meanings = INPUTS[name]
            encoded = [encode(element_type, [vertex]) + bytes(4) for vertex in vertices]
            strides.append(len(encoded[0]))
            self.add("ELEM", stream=stream, type=element_type, usage=usage, usage_index=usage_index)
            self.add("STRM", buffer=self.add_data("VBUF", bytes(8) + b"".join(encoded)), offset=8, stride=strides[-1])
            for at, meaning in enumerate(meanings):
                self.attributes[meaning] = dict(usage=usage, usage_index=usage_index, first_component=2 * at)
        self.add("ELEM", stream=0xFF, type=17)
        fields["declaration"] = self.add(
            "DECL", elements=(first_element, len(inputs)), stream_count=len(inputs), strides=(strides + [0] * 16)[:16]
        )

        fields = dict(node=NONE, matrix=NONE, index_buffer=NONE, streams=(first_stream, len(inputs))) | fields
        if indices is None:
            fields["vertex_span"] = len(vertices) - fields.get("base_vertex", 0)
        else:
            stored = struct.pack(f"<{len(indices)}{'H' if index_size == 2 else 'I'}", *indices)
            used = indices[fields.get("start_index", 0) :]
            fields["index_buffer"] = self.add_data("IBUF", stored, index_size=index_size)
            fields |= dict(min_index=min(used), vertex_span=max(used) - min(used) + 1)
        return self.add("PART", material=material, primitive=primitive, primitive_count=count, **fields)

    def write(self, path, low, high, adds_level=True, **model):
        """Ends the pack with a model that has this box, and unless told otherwise a last level of all the parts."""
        for (semantic, number), place in self.attributes.items():
            self.add("ATTR", semantic=semantic, set=number, component_count=COMPONENTS[semantic], scale=[1] * 4, **place)
        if adds_level:
            self.add("LEVL", parts=(0, len(self.sections["PART"])))
        bounds = (*low, *high, *((a + b) / 2 for a, b in zip(low, high)), math.dist(low, high) / 2)
        whole = dict(attributes=(0, len(self.attributes)), variants=(0, len(self.sections["VARI"])))
        self.add("MODL", levels=(0, len(self.sections["LEVL"])), bounds=bounds, **whole, **model)

        sections = [(b"STRS", REQUIRED, 1, self.strings), (b"DATA", REQUIRED, 1, self.data)]
        for tag, records in self.sections.items():
            if records:
                sections.append((tag.encode(), 0 if tag in OPTIONAL_SECTIONS else REQUIRED, len(records[0]), b"".join(records)))
        minor_version = 1 if any(self.sections[tag] for tag in OPTIONAL_SECTIONS) else 0
        Path(path).write_bytes(pack_file(sections, minor_version))
        return path
